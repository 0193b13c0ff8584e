package crewdeck.sim.apps;

import crewdeck.sim.system.Component;

/** The code of an app, as one process runs it. */
public interface Program {
    /** Make an activity, which is started next. */
    Activity activity(Component component);

    /** The process has died: end its threads and close its sockets. */
    default void died() {}
}

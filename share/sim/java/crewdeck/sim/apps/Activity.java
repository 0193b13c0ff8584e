package crewdeck.sim.apps;

import crewdeck.sim.system.Component;
import crewdeck.sim.system.Intent;
import crewdeck.sim.views.View;
import java.util.ArrayList;
import java.util.List;

/** An activity. By itself it shows an empty window. Its methods run on the app's main thread. */
public class Activity implements Window.Owner {
    protected final AppProcess process;
    final Component component;
    final Window window;
    /** Its own window, and then its dialogs. */
    final List<Window> windows = new ArrayList<>();
    /** The intent that made it. */
    Intent intent;

    public Activity(AppProcess process, Component component) {
        this.process = process;
        this.component = component;
        window = new Window(Window.Kind.ACTIVITY, component.fullName(), process, this);
        window.setRoot(SystemUi.decorate(SystemUi.column(List.of()), component.packageName()));
        windows.add(window);
    }

    /** It is new, or has come to the front again with a new intent. */
    protected void onIntent(Intent received) {}

    /** It has come to the front. */
    void onResume() {}

    /** The size, density, font scale or night mode has changed. */
    void onConfiguration() {
        windows.forEach(Window::renew);
    }

    @Override
    public void on(View view, Window.Event event) {}

    @Override
    public void back() {
        process.activities.finish(this);
    }

    @Override
    public String toString() {
        return "ActivityRecord{" + Integer.toHexString(hashCode() >>> 4) + " u0 "
                + component.shortName() + " t" + process.task() + "}";
    }
}

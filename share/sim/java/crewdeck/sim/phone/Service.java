package crewdeck.sim.phone;

/**
 * One part of a phone. The build finds every class that extends this one, and each boot makes one
 * of each through its public constructor, which takes the phone.
 *
 * <p>Commands run on threads of their own, so a service guards its own state, and does not hold
 * its lock while it waits or calls a listener.
 */
public abstract class Service {
    protected final Phone phone;

    protected Service(Phone phone) {
        this.phone = phone;
    }

    /** Offer commands and subscribe to other services. */
    protected void register(Registry registry) {}

    /** Every service has registered, and the phone starts, cold or from a snapshot. */
    protected void boot() {}

    /** The framework is up: after {@link #boot}, and again after `stop; start`. */
    protected void frameworkStarted() {}

    /** After `stop`, or the death of system_server. */
    protected void frameworkStopped() {}

    /** The phone is going away: close sockets and end threads. */
    protected void shutdown() {}
}

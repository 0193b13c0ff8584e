package crewdeck.sim.apps;

import crewdeck.sim.phone.Phone;
import dev.crewdeck.helper.Platform;

/** Accessibility events, and the one UiAutomation client that may hear them. */
final class Events {
    /** ViewConfiguration.getSendRecurringAccessibilityEventsInterval() */
    private static final long BATCH_MS = 100;

    /** A client that only holds the connection. */
    static final class Deaf implements Platform.Listener {
        @Override
        public void onEvent() {}

        @Override
        public void onToast(String packageName, String text) {}
    }

    private final Phone phone;
    private volatile Platform.Listener client;
    private long lastEvent = now() - BATCH_MS, lastContentEvent = lastEvent;
    private boolean batching;

    Events(Phone phone) {
        this.phone = phone;
    }

    static long now() {
        return System.nanoTime() / 1_000_000;
    }

    synchronized void connect(Platform.Listener listener) throws Platform.BusyException {
        if (client != null) {
            throw new Platform.BusyException("UiAutomationService "
                    + "android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@"
                    + Integer.toHexString(listener.hashCode() >>> 4) + "already registered!");
        }
        client = listener;
    }

    synchronized void disconnect(Platform.Listener listener) {
        if (client == listener) {
            client = null;
        }
    }

    synchronized long quietMs() {
        return batching ? 0 : now() - lastEvent;
    }

    synchronized void windowsChanged() {
        lastEvent = now();
        Platform.Listener listener = client;
        if (listener != null) {
            phone.after(0, listener::onEvent);
        }
    }

    /** The first change is told at once, and those that follow it together, later. */
    synchronized void contentChanged() {
        long wait = lastContentEvent + BATCH_MS - now();
        if (batching) {
            return;
        }
        batching = true;
        if (wait > 0) {
            phone.after(wait, this::sendBatch);
        } else {
            sendBatch();
        }
    }

    private synchronized void sendBatch() {
        batching = false;
        lastContentEvent = now();
        windowsChanged();
    }

    void toast(String packageName, String text) {
        Platform.Listener listener = client;
        if (listener != null) {
            phone.after(0, () -> listener.onToast(packageName, text));
        }
    }
}

package dev.crewdeck.helper;

import java.util.ArrayDeque;
import java.util.Deque;

/** Reads the screen, and waits for it to change and to come to rest. */
final class Screen implements Platform.Listener {
    /** Toast.LENGTH_LONG. Android sends no event when a toast leaves. */
    private static final long TOAST_MS = 3500;
    /** An opening dialog leaves no window to read for about half of this. */
    private static final long OPENING_MS = 1000;
    private static final long POLL_MS = 15, IDLE_POLL_MS = 100, EAGER_MS = 600;

    private static final class Toast {
        final String packageName, text;
        final long shownAt = Clock.now();

        Toast(String packageName, String text) {
            this.packageName = packageName;
            this.text = text;
        }
    }

    private final Platform platform;
    private final Object reading = new Object();
    private final Deque<Toast> toasts = new ArrayDeque<Toast>();
    private long events, toastsEver;

    Screen(Platform platform) {
        this.platform = platform;
    }

    @Override
    public synchronized void onEvent() {
        events++;
        notifyAll();
    }

    @Override
    public synchronized void onToast(String packageName, String text) {
        dropOldToasts();
        toasts.add(new Toast(packageName, text));
        toastsEver++;
        onEvent();
    }

    synchronized void addToasts(Encoder out) {
        dropOldToasts();
        out.number(toasts.size());
        for (Toast toast : toasts) {
            out.text(toast.packageName).text(toast.text);
        }
    }

    /** The screen as it is, waiting only while it has no focused window to read. */
    Snapshot read(int options) throws InterruptedException {
        long giveUp = Clock.now() + OPENING_MS;
        for (;;) {
            long seen = eventCount();
            Snapshot now = walk(options);
            if (!now.is(Snapshot.INCOMPLETE) || Clock.now() >= giveUp) {
                return now;
            }
            rest(seen, now, POLL_MS, giveUp);
        }
    }

    /**
     * Wait up to firstMs for the screen to differ from the one with hash `before`, then until it
     * has stayed the same for quietMs, or for capMs in all. Equal fresh trees decide. Events only
     * bring the next look forward, because Compose sends none and views send theirs late.
     */
    Snapshot settle(int options, long before, int firstMs, int quietMs, int capMs)
            throws InterruptedException {
        long start = Clock.now(), cap = start + capMs, due = start + firstMs, last = before;
        boolean changed = false;
        for (;;) {
            long seen = eventCount();
            Snapshot now = walk(options);
            if (now.hash != last) {
                changed = true;
                last = now.hash;
                due = now.startedAt + quietMs;
            }
            boolean atRest = now.startedAt >= due && !now.is(Snapshot.INCOMPLETE);
            if (atRest || now.is(Snapshot.STALLED) || now.startedAt >= cap) {
                boolean restless = changed && now.startedAt < due && !now.is(Snapshot.STALLED);
                now.flags |= (changed ? Snapshot.CHANGED : 0) | (restless ? Snapshot.RESTLESS : 0);
                return now;
            }
            long poll = changed || now.startedAt - start < EAGER_MS ? POLL_MS : IDLE_POLL_MS;
            rest(seen, now, poll, now.startedAt < due ? Math.min(due, cap) : cap);
        }
    }

    Snapshot walk(int options) {
        long toastCount = toastCount();
        Snapshot snapshot;
        synchronized (reading) {
            snapshot = new Snapshot(platform, options);
        }
        // A new toast is a change; its leaving is not. The host takes 0 for "no screen".
        snapshot.hash = (snapshot.hash + 2 * toastCount) | Long.MIN_VALUE;
        return snapshot;
    }

    /** A walk runs on the app's main thread, so the app gets at least as long between two. */
    private void rest(long eventsSeen, Snapshot last, long pollMs, long latest)
            throws InterruptedException {
        long from = Clock.now();
        Clock.sleepUntil(Math.min(latest, from + Math.max(1, last.tookMs)));
        long until = Math.min(latest, from + pollMs);
        synchronized (this) {
            for (long left; events == eventsSeen && (left = until - Clock.now()) > 0;) {
                wait(left);
            }
        }
    }

    private synchronized long eventCount() {
        return events;
    }

    private synchronized long toastCount() {
        return toastsEver;
    }

    private void dropOldToasts() {
        while (!toasts.isEmpty() && Clock.now() - toasts.peek().shownAt > TOAST_MS) {
            toasts.remove();
        }
    }
}

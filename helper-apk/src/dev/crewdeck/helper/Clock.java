package dev.crewdeck.helper;

/** Monotonic milliseconds. */
final class Clock {
    private Clock() {}

    static long now() {
        return System.nanoTime() / 1000000;
    }

    static void sleepUntil(long when) throws InterruptedException {
        long left = when - now();
        if (left > 0) {
            Thread.sleep(left);
        }
    }
}

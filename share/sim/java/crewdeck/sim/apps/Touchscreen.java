package crewdeck.sim.apps;

import crewdeck.sim.views.View;
import dev.crewdeck.helper.Platform;
import java.util.ArrayDeque;
import java.util.Deque;

/** Turns one finger's events into taps, presses, scrolls and flings, as Android's views do. */
final class Touchscreen {
    private record Sample(float x, float y, long time) {}

    private static final int SLOP_DP = 8, MIN_FLING_DP_PER_S = 50, MAX_FLING_DP_PER_S = 8000;
    private static final long LONG_PRESS_MS = 400, DOUBLE_TAP_MS = 300;
    /** VelocityTracker looks this far back, and takes a longer gap for a stop. */
    private static final long HORIZON_MS = 100, STOPPED_MS = 40;

    private final Windows windows;
    /** The window that has the gesture, or null. */
    private Window touched;

    // The rest is the app's side, which falls behind while the app hangs.
    private final Deque<Sample> recent = new ArrayDeque<>();
    private Sample down, lastTap, scrolledTo;
    private View pressed, scroller, lastTapped;
    private boolean moved, vertical;

    Touchscreen(Windows windows) {
        this.windows = windows;
    }

    /** The action is one of Platform.TOUCH_*. False if no window takes it. */
    boolean touch(int action, float x, float y, long time) {
        synchronized (windows) {
            if (action == Platform.TOUCH_DOWN) {
                touched = windowAt(x, y);
            }
            Window window = touched;
            if (action == Platform.TOUCH_UP || action == Platform.TOUCH_CANCEL) {
                touched = null;
            }
            if (window == null || !windows.drawn().contains(window)) {
                return false;
            }
            Sample sample = new Sample(x, y, time);
            AppProcess.deliver(window, "MotionEvent", () -> handle(window, action, sample));
            return true;
        }
    }

    private Window windowAt(float x, float y) {
        for (Window window : windows.reachable()) {
            if (window.takesFocus() || window.root().bounds().contains(x, y)) {
                return windows.metrics().screen().contains(x, y) ? window : null;
            }
        }
        return null;
    }

    private void handle(Window window, int action, Sample at) {
        if (action == Platform.TOUCH_DOWN) {
            down = at;
            pressed = window.root().at(at.x, at.y, view -> view.clickable || view.longClickable);
            scroller = null;
            moved = false;
            recent.clear();
            recent.add(at);
        } else if (action == Platform.TOUCH_MOVE) {
            move(window, at);
        } else if (action == Platform.TOUCH_UP) {
            lift(window, at);
        }
    }

    private void move(Window window, Sample at) {
        int slop = windows.metrics().dp(SLOP_DP);
        float dx = at.x - down.x, dy = at.y - down.y;
        recent.add(at);
        recent.removeIf(sample -> at.time - sample.time > HORIZON_MS);
        if (!moved && Math.max(Math.abs(dx), Math.abs(dy)) > slop) {
            moved = true;
            vertical = Math.abs(dy) >= Math.abs(dx);
            scroller = window.root().at(down.x, down.y, view -> view.scrollsAlong(vertical));
            scrolledTo = new Sample(
                    down.x + Math.signum(dx) * slop, down.y + Math.signum(dy) * slop, at.time);
        }
        if (scroller != null) {
            scroll(window, Math.round(along(scrolledTo)) - Math.round(along(at)));
            scrolledTo = at;
        }
        if (scroller != null
                || pressed != null && !pressed.bounds().grown(slop).contains(at.x, at.y)) {
            pressed = null;
        }
    }

    private float along(Sample sample) {
        return vertical ? sample.y : sample.x;
    }

    private void scroll(Window window, int by) {
        if (by != 0 && scroller.canScroll(by > 0)) {
            scroller.scrollBy(vertical ? 0 : by, vertical ? by : 0);
            windows.changed(window);
        }
    }

    private void lift(Window window, Sample at) {
        boolean held = at.time - down.time >= LONG_PRESS_MS;
        String from = Math.round(down.x) + " " + Math.round(down.y);
        windows.received(moved ? "swipe " + from + " " + Math.round(at.x) + " " + Math.round(at.y)
                               : (held ? "long-tap " : "tap ") + from);
        View swiped =
                window.root().at(down.x, down.y, view -> view.has(Window.Event.SWIPE.attribute));
        if (scroller != null) {
            fling(window, at);
        } else if (moved && swiped != null) {
            window.owner.on(swiped, Window.Event.SWIPE);
        } else if (window.modal() && !window.root().bounds().contains(down.x, down.y)) {
            window.owner.back();
        } else if (pressed != null && pressed.enabled && held && pressed.longClickable) {
            window.owner.on(pressed, Window.Event.LONG_TAP);
        } else if (pressed != null && pressed.enabled && pressed.clickable) {
            boolean twice = pressed == lastTapped && down.time - lastTap.time <= DOUBLE_TAP_MS
                    && pressed.has(Window.Event.DOUBLE_TAP.attribute);
            lastTapped = twice ? null : pressed;
            lastTap = at;
            click(window, pressed, twice ? Window.Event.DOUBLE_TAP : Window.Event.TAP);
        }
    }

    void click(Window window, View view, Window.Event event) {
        if (view.editable && windows.keys.focus(window, view)) {
            view.selectionStart = view.selectionEnd = view.text.length();
            windows.showKeyboard(window);
        }
        if (view.checkable) {
            view.checked = !view.checked || view.className.endsWith("RadioButton");
            windows.changed(window);
        }
        window.owner.on(view, event);
    }

    /** The list comes to rest at once, where OverScroller's spline would leave it. */
    private void fling(Window window, Sample up) {
        Sample first = recent.getFirst(), last = recent.getLast();
        if (up.time - last.time >= STOPPED_MS || first.time == last.time) {
            return;
        }
        double velocity = (along(first) - along(last)) * 1000.0 / (last.time - first.time);
        double speed = Math.min(Math.abs(velocity), windows.metrics().dp(MAX_FLING_DP_PER_S));
        if (speed > windows.metrics().dp(MIN_FLING_DP_PER_S)) {
            double friction = 0.015 * 9.80665 * 39.37 * windows.metrics().density() * 0.84;
            double rate = Math.log(0.78) / Math.log(0.9);
            double distance = friction * Math.pow(0.35 * speed / friction, rate / (rate - 1));
            windows.received("fling");
            scroll(window, (int) Math.copySign(distance, velocity));
        }
    }
}

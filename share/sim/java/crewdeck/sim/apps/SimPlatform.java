package crewdeck.sim.apps;

import crewdeck.sim.phone.Faults;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.views.Metrics;
import crewdeck.sim.views.Rect;
import crewdeck.sim.views.View;
import dev.crewdeck.helper.Box;
import dev.crewdeck.helper.Display;
import dev.crewdeck.helper.Node;
import dev.crewdeck.helper.Picture;
import dev.crewdeck.helper.Platform;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;

/** UiAutomation, as the helper and uiautomator see it. */
final class SimPlatform implements Platform {
    private record Handle(Window window, View view, List<View> children) {}

    /** How long Android waits for an app to answer an accessibility request. */
    private static final long ANSWER_MS = 5000;

    private final Faults faults;
    private final Windows windows;
    private final Runnable injected;
    private Listener listener;

    /** `injected` runs after each whole gesture, key or text. */
    SimPlatform(Phone phone, Runnable injected) {
        this.injected = injected;
        faults = phone.faults;
        windows = phone.service(Windows.class);
    }

    @Override
    public void connect(Listener client) throws BusyException {
        windows.events.connect(client);
        listener = client;
    }

    @Override
    public void release() {
        windows.events.disconnect(listener);
    }

    @Override
    public long wallClock() {
        return System.currentTimeMillis();
    }

    @Override
    public Display display() {
        if (faults.strikes("helper-blind")) {
            throw new IllegalStateException("this Android has no such call");
        }
        Metrics metrics = windows.metrics();
        Display display = new Display();
        display.width = metrics.width();
        display.height = metrics.height();
        display.density = metrics.density();
        display.rotation = windows.rotation();
        return display;
    }

    @Override
    public List<dev.crewdeck.helper.Window> windows() {
        synchronized (windows) {
            if (faults.strikes("clock-tick")) {
                windows.advanceClock();
            }
            List<dev.crewdeck.helper.Window> listed = new ArrayList<>();
            Window focused = windows.focused();
            for (Window window : windows.reachable()) {
                dev.crewdeck.helper.Window info = describe(window);
                info.focused = window == focused;
                listed.add(info);
            }
            return listed;
        }
    }

    private dev.crewdeck.helper.Window describe(Window window) {
        dev.crewdeck.helper.Window info = new dev.crewdeck.helper.Window();
        info.id = window.id;
        info.type = window.kind.accessibilityType;
        if (window.kind == Window.Kind.ACTIVITY) {
            info.title = window.process.app.manifest().application().get("label");
        } else if (window.kind == Window.Kind.ALERT) {
            info.title = window.root().find("alertTitle").text;
        }
        boolean fills = window.kind == Window.Kind.ACTIVITY;
        info.bounds = box(fills ? windows.metrics().screen() : window.root().bounds());
        info.handle = window;
        return info;
    }

    private static Box box(Rect rect) {
        return new Box(rect.left(), rect.top(), rect.right(), rect.bottom());
    }

    /** Wait for the app's main thread. False if the window has gone or no answer came. */
    private boolean answers(Window window) {
        long giveUp = Events.now() + ANSWER_MS;
        try {
            for (long left; window.hung() && (left = giveUp - Events.now()) > 0;) {
                windows.wait(left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !window.hung() && windows.drawn().contains(window);
    }

    @Override
    public Node root(dev.crewdeck.helper.Window info) {
        Window window = (Window) info.handle;
        synchronized (windows) {
            return answers(window) ? node(window, window.root(), 0) : null;
        }
    }

    @Override
    public Node child(Node parent, int index) {
        Handle handle = (Handle) parent.handle;
        synchronized (windows) {
            handle.window.arrangeAgain();
            return node(handle.window, handle.children.get(index), index + 1);
        }
    }

    private static Node node(Window window, View view, int drawingOrder) {
        Rect bounds = view.bounds();
        List<View> children = view.accessibleChildren();
        Node node = new Node();
        node.flags = flags(view) | bit(Node.FOCUSED, window.focus == view)
                | bit(Node.VISIBLE, view.is("visible-to-user", !bounds.empty()));
        node.bounds = box(bounds);
        node.className = view.className;
        node.packageName = view.packageName;
        node.id = view.id;
        node.text = view.shownText().isEmpty() ? null : view.shownText();
        node.description = view.description;
        node.hint = view.hint;
        if (view.editable && !view.text.isEmpty()) {
            node.selectionStart = view.selectionStart;
            node.selectionEnd = view.selectionEnd;
        }
        node.drawingOrder = view.has("drawing-order")
                ? Integer.parseInt(view.get("drawing-order", ""))
                : drawingOrder;
        node.childCount = children.size();
        node.handle = new Handle(window, view, children);
        return node;
    }

    private static int flags(View view) {
        return bit(Node.ENABLED, view.enabled) | bit(Node.CLICKABLE, view.clickable)
                | bit(Node.LONG_CLICKABLE, view.longClickable) | bit(Node.CHECKABLE, view.checkable)
                | bit(Node.CHECKED, view.checked) | bit(Node.FOCUSABLE, view.focusable())
                | bit(Node.SELECTED, view.is("selected", false))
                | bit(Node.SCROLLABLE, view.scrollable()) | bit(Node.EDITABLE, view.editable)
                | bit(Node.PASSWORD, view.password) | bit(Node.SHOWING_HINT, view.showingHint())
                | bit(Node.MULTI_LINE, view.multiLine)
                | bit(Node.SCROLLS_FORWARD, view.canScroll(true))
                | bit(Node.SCROLLS_BACKWARD, view.canScroll(false));
    }

    private static int bit(int flag, boolean set) {
        return set ? flag : 0;
    }

    @Override
    public float[] characterBoxes(Node node, int length) {
        synchronized (windows) {
            List<Rect> boxes = ((Handle) node.handle).view.characterBoxes();
            float[] edges = new float[length * 4];
            Arrays.fill(edges, Float.NaN);
            for (int i = 0; i < Math.min(length, boxes.size()); i++) {
                Rect box = boxes.get(i);
                if (box != null) {
                    float[] four = {box.left(), box.top(), box.right(), box.bottom()};
                    System.arraycopy(four, 0, edges, i * 4, 4);
                }
            }
            return boxes.isEmpty() ? null : edges;
        }
    }

    private boolean inject(boolean taken) {
        injected.run();
        return taken;
    }

    @Override
    public boolean touch(int action, float x, float y) {
        boolean taken = windows.touchscreen.touch(action, x, y, Events.now());
        return action == TOUCH_UP ? inject(taken) : taken;
    }

    @Override
    public boolean key(int keyCode, int metaState) {
        return inject(windows.keys.press(keyCode, metaState));
    }

    @Override
    public boolean typeKeys(String text) {
        return inject(windows.keys.type(text));
    }

    /** Do an action on a field's main thread. */
    private boolean act(Handle field, BooleanSupplier action) {
        synchronized (windows) {
            boolean[] done = {false};
            if (answers(field.window) && field.view.editable && field.view.enabled) {
                field.window.process.run(() -> done[0] = action.getAsBoolean());
            }
            return done[0];
        }
    }

    @Override
    public boolean setText(Node node, String text) {
        Handle field = (Handle) node.handle;
        return inject(act(field, () -> {
            windows.keys.setText(field.window, field.view, text);
            return true;
        }));
    }

    @Override
    public boolean select(Node node, int start, int end) {
        Handle field = (Handle) node.handle;
        return act(field, () -> windows.keys.select(field.view, start, end));
    }

    @Override
    public boolean perform(Node node, int action) {
        Handle field = (Handle) node.handle;
        return act(field,
                ()
                        -> action == Node.ACTION_FOCUS
                        ? windows.keys.focus(field.window, field.view)
                        : action == Node.ACTION_PASTE
                                && windows.keys.paste(field.window, field.view));
    }

    @Override
    public String clipboard() {
        return windows.keys.clipboard;
    }

    @Override
    public void setClipboard(String text) {
        windows.keys.clipboard = text;
    }

    @Override
    public Picture screenshot(int width, int height) {
        return windows.capture(width, height);
    }
}

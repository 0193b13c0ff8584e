package dev.crewdeck.helper;

import java.util.List;

/** One fresh walk over every window, encoded as it goes. */
final class Snapshot {
    /** What a read may ask for. */
    static final int WITH_HIDDEN = 1, WITH_CHARACTERS = 2;
    /** Bits of `flags`. */
    static final int CHANGED = 1, RESTLESS = 2, TRUNCATED = 4, INCOMPLETE = 8, STALLED = 16;

    private static final int MAX_NODES = 20000, MAX_DEPTH = 500, MAX_CHARACTERS = 2000;
    private static final int TALLEST_STATUS_BAR_DP = 72;
    private static final long MAX_WALK_MS = 8000, STALL_MS = 2000;

    final Encoder body = new Encoder();
    final long startedAt = Clock.now();
    final long tookMs;
    int flags;
    long hash;
    /** The field that has the input focus, or null. */
    Node focusedField;

    private final Platform platform;
    private final int options;
    /** The window that is being walked. */
    private Encoder out;
    private int nodes;

    Snapshot(Platform platform, int options) {
        this.platform = platform;
        this.options = options;
        Display display = platform.display();
        body.number(display.width).number(display.height);
        body.number(display.rotation).number(display.density);
        List<Window> windows = platform.windows();
        body.number(windows.size());
        hash = body.hash();
        boolean focusWasRead = false;
        for (Window window : windows) {
            out = new Encoder();
            focusWasRead |= addWindow(window) && window.focused;
            body.append(out);
            if (!isStatusBar(window, display)) {
                hash = hash * 31 + out.hash();
            }
        }
        if (!focusWasRead) {
            flags |= INCOMPLETE;
        }
        tookMs = Clock.now() - startedAt;
    }

    boolean is(int flag) {
        return (flags & flag) != 0;
    }

    /** Its clock and icons change by themselves. A notification that drops down is taller. */
    private static boolean isStatusBar(Window window, Display display) {
        return window.type == Window.SYSTEM && !window.focused && window.bounds.top == 0
                && window.bounds.bottom <= TALLEST_STATUS_BAR_DP * display.density / 160;
    }

    private boolean addWindow(Window window) {
        out.number(window.id).number(window.type).number(window.focused ? 1 : 0);
        out.text(window.title).box(window.bounds).number(window.touchable.size());
        for (Box box : window.touchable) {
            out.box(box);
        }
        long asked = Clock.now();
        Node root = hasRoom(0) ? platform.root(window) : null;
        if (root != null) {
            addNode(window, root, 0, false);
        } else if (Clock.now() - asked > STALL_MS) {
            flags |= STALLED;
        }
        out.number(-1);
        return root != null;
    }

    private void addNode(Window window, Node node, int depth, boolean inWebView) {
        nodes++;
        out.number(depth).number(node.flags).number(node.drawingOrder).box(node.bounds);
        out.symbol(node.className).symbol(node.packageName).symbol(node.id);
        out.text(node.text).text(node.description).text(node.hint);
        out.text(node.error).text(node.state);
        addCharacters(node);
        if (node.is(Node.FOCUSED) && isField(node) && (focusedField == null || window.focused)) {
            focusedField = node;
        }
        // A WebView may mark content invisible that is plainly on the screen.
        boolean web = inWebView || "android.webkit.WebView".equals(node.className);
        for (int i = 0; i < node.childCount && hasRoom(depth + 1); i++) {
            Node child = platform.child(node, i);
            if (child != null && (child.is(Node.VISIBLE) || web || (options & WITH_HIDDEN) != 0)) {
                addNode(window, child, depth + 1, web);
            }
        }
    }

    private static boolean isField(Node node) {
        return node.is(Node.EDITABLE) || String.valueOf(node.className).endsWith("EditText");
    }

    private void addCharacters(Node node) {
        float[] edges = null;
        if ((options & WITH_CHARACTERS) != 0 && node.text != null && !node.text.isEmpty()) {
            edges = platform.characterBoxes(node, Math.min(node.text.length(), MAX_CHARACTERS));
        }
        out.number(edges == null ? 0 : edges.length / 4);
        for (int i = 0; edges != null && i < edges.length / 4 * 4; i++) {
            out.number(Math.round(edges[i])); // NaN becomes 0: an empty box
        }
    }

    private boolean hasRoom(int depth) {
        if (nodes < MAX_NODES && depth < MAX_DEPTH && Clock.now() - startedAt < MAX_WALK_MS) {
            return true;
        }
        flags |= TRUNCATED;
        return false;
    }
}

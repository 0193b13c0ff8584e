package dev.crewdeck.helper;

/** What AccessibilityNodeInfo said of a view when it was read. Any string may be null. */
public final class Node {
    /** Bits of `flags`. They go over the wire as they are, and lib/ui/tree.h repeats them. */
    public static final int VISIBLE = 1, ENABLED = 1 << 1, CLICKABLE = 1 << 2,
                            LONG_CLICKABLE = 1 << 3, CHECKABLE = 1 << 4, CHECKED = 1 << 5,
                            FOCUSABLE = 1 << 6, FOCUSED = 1 << 7, SELECTED = 1 << 8,
                            SCROLLABLE = 1 << 9, EDITABLE = 1 << 10, PASSWORD = 1 << 11,
                            SHOWING_HINT = 1 << 12, MULTI_LINE = 1 << 13, SCROLLS_FORWARD = 1 << 14,
                            SCROLLS_BACKWARD = 1 << 15;

    /** The ids of AccessibilityNodeInfo's actions. */
    public static final int ACTION_FOCUS = 1, ACTION_PASTE = 0x8000;

    public int flags;
    /** Clipped to the node's scrolling ancestors, as Android reports them. */
    public Box bounds;
    public String className, packageName;
    /** "PACKAGE:id/NAME", or a bare test tag. */
    public String id;
    /** An empty field gives its hint here (SHOWING_HINT), and a password field its mask. */
    public String text;
    public String description, hint, error, state;
    /** The selection or cursor in `text`, or -1. */
    public int selectionStart = -1, selectionEnd = -1;
    /** Its place among its siblings as they are drawn, from 1; 0 if the toolkit does not say. */
    public int drawingOrder;
    public int childCount;
    /** For the platform's own use. */
    public Object handle;

    public boolean is(int flag) {
        return (flags & flag) != 0;
    }
}

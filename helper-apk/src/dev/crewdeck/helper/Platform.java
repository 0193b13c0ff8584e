package dev.crewdeck.helper;

import java.util.List;

/**
 * Every call that the helper makes to Android. All but connect, release and the clocks need a
 * connection. Methods may be called from several threads, but reads are never concurrent with
 * each other, and neither is input. Coordinates are pixels of the display as it is rotated now.
 */
public interface Platform {
    /** The values of MotionEvent.ACTION_*. */
    int TOUCH_DOWN = 0, TOUCH_UP = 1, TOUCH_MOVE = 2, TOUCH_CANCEL = 3;

    /** Accessibility events, delivered on any thread. */
    interface Listener {
        /** Something on the screen may have changed. Some toolkits never say so. */
        void onEvent();

        void onToast(String packageName, String text);
    }

    /** Another program holds the device's only UiAutomation connection. */
    final class BusyException extends Exception {
        private static final long serialVersionUID = 1;

        public BusyException(String message) {
            super(message);
        }
    }

    /** Take the UiAutomation connection. */
    void connect(Listener listener) throws BusyException;

    /** Give it back. The helper ends afterwards, and never connects twice. */
    void release();

    /** The device's wall clock, as logcat stamps it: milliseconds since 1970. */
    long wallClock();

    Display display();

    /** Drop every cached node and list the windows, topmost first. Empty while one opens. */
    List<Window> windows();

    /** Null when the window has gone or its app does not answer (which takes 5 s to learn). */
    Node root(Window window);

    /** Null when the child has gone. Children that the user cannot see are returned too. */
    Node child(Node parent, int index);

    /**
     * Left, top, right and bottom of each of the first `length` chars of the node's text: four
     * NaNs for one that is not drawn. Null if the node does not offer them.
     */
    float[] characterBoxes(Node node, int length);

    /** One event of a one-finger gesture, stamped with the present time. False if refused. */
    boolean touch(int action, float x, float y);

    /** Press and release a KeyEvent.KEYCODE_* with KeyEvent.META_* state. False if refused. */
    boolean key(int keyCode, int metaState);

    /** Type by key events. False, with nothing sent, if the key map lacks a character. */
    boolean typeKeys(String text);

    /** ACTION_SET_TEXT: replace the whole value. Some toolkits say true and do nothing. */
    boolean setText(Node node, String text);

    /** ACTION_SET_SELECTION. */
    boolean select(Node node, int start, int end);

    /** An action without arguments: one of Node.ACTION_*. */
    boolean perform(Node node, int action);

    /** The clipboard's text, or null if it holds none. */
    String clipboard();

    /** Null empties it. */
    void setClipboard(String text);

    /** The default display, upright and scaled to this size. Null if it cannot be captured. */
    Picture screenshot(int width, int height);
}

package dev.crewdeck.helper;

import java.util.ArrayList;
import java.util.List;

/** The input steps of one request. All are decoded before the first is sent. */
final class Input {
    private static final int STROKE = 1, PAUSE = 2, KEY = 3, KEYS = 4, SET_TEXT = 5, PASTE = 6,
                             TO_END = 7;
    private static final int KEYCODE_MOVE_END = 123, KEYCODE_PASTE = 279, META_CTRL = 0x3000;
    private static final int FRAME_MS = 8;

    /** Android, or the state of the screen, did not allow a step. */
    static final class RefusedException extends Exception {
        private static final long serialVersionUID = 1;

        RefusedException(String message) {
            super(message);
        }
    }

    private static final class Step {
        final int kind, fromX, fromY, toX, toY, holdMs, moveMs, restMs, keyCode, times;
        final String text;

        Step(Decoder in) {
            kind = in.number();
            fromX = in.number();
            fromY = in.number();
            toX = in.number();
            toY = in.number();
            holdMs = in.number();
            moveMs = in.number();
            restMs = in.number();
            keyCode = in.number();
            times = in.number();
            text = in.text();
        }
    }

    private final Platform platform;
    private final Screen screen;
    private final List<Step> steps = new ArrayList<Step>();
    private boolean borrowedClipboard;
    private String oldClipboard;

    Input(Platform platform, Screen screen, Decoder in) {
        this.platform = platform;
        this.screen = screen;
        for (int count = in.number(); count > 0; count--) {
            steps.add(new Step(in));
        }
    }

    boolean isEmpty() {
        return steps.isEmpty();
    }

    void send() throws RefusedException, InterruptedException {
        for (Step step : steps) {
            send(step);
        }
    }

    /** Call once the screen has settled: an app may fetch what it pastes a moment later. */
    void restoreClipboard() {
        if (borrowedClipboard) {
            platform.setClipboard(oldClipboard);
        }
    }

    private void send(Step step) throws RefusedException, InterruptedException {
        switch (step.kind) {
            case STROKE:
                stroke(step);
                break;
            case PAUSE:
                Thread.sleep(step.holdMs);
                break;
            case KEY:
                for (int i = 0; i < step.times; i++) {
                    require(platform.key(step.keyCode, 0), "Android refused the key");
                }
                break;
            case KEYS:
                require(platform.typeKeys(step.text), "the text cannot be typed by key events");
                break;
            case SET_TEXT:
                platform.setText(
                        field(), step.text); // its answer means nothing; the host reads back
                break;
            case PASTE:
                paste(step.text);
                break;
            case TO_END:
                moveToEnd();
                break;
            default:
                throw new IllegalArgumentException("unknown input step " + step.kind);
        }
    }

    private void stroke(Step step) throws RefusedException, InterruptedException {
        require(platform.touch(Platform.TOUCH_DOWN, step.fromX, step.fromY),
                "Android refused the touch");
        int last = Platform.TOUCH_CANCEL;
        try {
            Clock.sleepUntil(Clock.now() + step.holdMs);
            long start = Clock.now();
            int frames = (step.moveMs + FRAME_MS - 1) / FRAME_MS;
            for (int i = 1; i <= frames; i++) {
                Clock.sleepUntil(start + (long) step.moveMs * i / frames);
                float part = (float) i / frames;
                platform.touch(Platform.TOUCH_MOVE, step.fromX + (step.toX - step.fromX) * part,
                        step.fromY + (step.toY - step.fromY) * part);
            }
            if (step.restMs > 0) {
                // A second sample at the same place, so that no tracker sees a speed on lifting.
                Thread.sleep(step.restMs);
                platform.touch(Platform.TOUCH_MOVE, step.toX, step.toY);
            }
            last = Platform.TOUCH_UP;
        } finally {
            // This is refused when the touch has already closed its window, which is no failure.
            platform.touch(last, step.toX, step.toY);
        }
    }

    private void paste(String text) throws RefusedException {
        Node field = field();
        if (!borrowedClipboard) {
            oldClipboard = platform.clipboard();
            borrowedClipboard = true;
        }
        platform.setClipboard(text);
        if (!platform.perform(field, Node.ACTION_PASTE)) {
            platform.key(KEYCODE_PASTE, 0);
        }
    }

    private void moveToEnd() throws RefusedException {
        Node field = field();
        int end = field.text == null || field.is(Node.SHOWING_HINT) ? 0 : field.text.length();
        boolean there = field.selectionStart == end && field.selectionEnd == end;
        if (!there && (end == 0 || !platform.select(field, end, end))) {
            platform.key(KEYCODE_MOVE_END, META_CTRL);
        }
    }

    private Node field() throws RefusedException {
        Node field = screen.walk(0).focusedField;
        require(field != null, "no text field has the focus");
        return field;
    }

    private static void require(boolean done, String otherwise) throws RefusedException {
        if (!done) {
            throw new RefusedException(otherwise);
        }
    }
}

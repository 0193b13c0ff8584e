package crewdeck.sim.apps;

import crewdeck.sim.views.View;
import java.util.List;
import java.util.Locale;

/** Keys, the focus, and the editing of text fields. */
final class Keys {
    /** Null when it holds no text. */
    volatile String clipboard;
    /** Set by the activity manager. */
    Runnable goHome;

    private final Windows windows;

    Keys(Windows windows) {
        this.windows = windows;
    }

    /** False if no window has the focus. */
    boolean press(int code, int meta) {
        synchronized (windows) {
            Window window = windows.focused();
            windows.received("key " + code);
            if (code == KeyCodes.HOME) {
                goHome.run();
            } else if (code == KeyCodes.BACK && windows.keyboardShown()) {
                windows.hideKeyboard();
            } else if (window != null) {
                AppProcess.deliver(window, "KeyEvent", () -> handle(window, code, meta));
            }
            return window != null;
        }
    }

    /** False, with nothing sent, if the virtual key map lacks one of the characters. */
    boolean type(String text) {
        if (!text.chars().allMatch(c -> c >= ' ' && c <= '~' || c == '\n' || c == '\t')) {
            return false;
        }
        for (char c : text.toCharArray()) {
            if (c == '\n' || c == '\t') {
                press(c == '\n' ? KeyCodes.ENTER : KeyCodes.TAB, 0);
            } else {
                commit(String.valueOf(c));
            }
        }
        return true;
    }

    /** Put text at the cursor of the focused field, if there is one. */
    void commit(String text) {
        synchronized (windows) {
            Window window = windows.focused();
            if (window != null) {
                AppProcess.deliver(window, "KeyEvent", () -> insert(window, window.focus, text));
            }
        }
    }

    /** False if the view refuses. */
    boolean focus(Window window, View view) {
        if (!view.enabled || !view.is("takes-focus", true)) {
            return false;
        }
        if (window.focus != view) {
            window.focus = view;
            windows.changed(window);
        }
        return true;
    }

    private void handle(Window window, int code, int meta) {
        View view = window.focus;
        if (code == KeyCodes.BACK) {
            window.owner.back();
        } else if (code == KeyCodes.TAB) {
            List<View> order =
                    window.root().all(next -> next.clickable && next.enabled && next.shown());
            if (!order.isEmpty()) {
                focus(window, order.get((order.indexOf(view) + 1) % order.size()));
            }
        } else if (view != null && view.editable) {
            edit(window, view, code, meta);
        } else if (view != null && (code == KeyCodes.ENTER || code == KeyCodes.DPAD_CENTER)) {
            windows.touchscreen.click(window, view, Window.Event.TAP);
        }
    }

    private void edit(Window window, View field, int code, int meta) {
        int start = field.selectionStart, end = field.selectionEnd, length = field.text.length();
        int before = start == end && start > 0 ? field.text.offsetByCodePoints(start, -1) : start;
        int after = start == end && end < length ? field.text.offsetByCodePoints(end, 1) : end;
        char typed = KeyCodes.character(code);
        switch (code) {
            case KeyCodes.DEL:
                replace(window, field, before, end, "");
                break;
            case KeyCodes.FORWARD_DEL:
                replace(window, field, start, after, "");
                break;
            case KeyCodes.DPAD_LEFT:
                select(field, before, before);
                break;
            case KeyCodes.DPAD_RIGHT:
                select(field, after, after);
                break;
            case KeyCodes.MOVE_HOME:
                select(field, 0, 0);
                break;
            case KeyCodes.MOVE_END:
                select(field, length, length);
                break;
            case KeyCodes.PASTE:
                paste(window, field);
                break;
            case KeyCodes.ENTER:
                if (field.multiLine) {
                    insert(window, field, "\n");
                } else {
                    window.owner.on(field, Window.Event.ENTER);
                }
                break;
            default:
                if (code == KeyCodes.A && (meta & KeyCodes.META_CTRL) != 0) {
                    select(field, 0, length);
                } else if (typed != 0 && (meta & KeyCodes.META_CTRL) == 0) {
                    boolean shifted = (meta & KeyCodes.META_SHIFT) != 0;
                    insert(window, field, "" + (shifted ? Character.toUpperCase(typed) : typed));
                }
        }
    }

    boolean select(View field, int start, int end) {
        if (start < 0 || start > end || end > field.text.length()) {
            return false;
        }
        field.selectionStart = start;
        field.selectionEnd = end;
        return true;
    }

    boolean paste(Window window, View field) {
        String text = clipboard;
        if (text != null && window.focus == field) {
            insert(window, field, text);
        }
        return text != null && window.focus == field;
    }

    private void insert(Window window, View field, String text) {
        if (field != null && field.editable) {
            replace(window, field, field.selectionStart, field.selectionEnd, text);
        }
    }

    private void replace(Window window, View field, int start, int end, String text) {
        if (!field.has("keys")) {
            String tail = field.text.substring(end);
            store(window, field, field.text.substring(0, start) + text + tail, tail.length());
        }
    }

    /** The set-text action. */
    void setText(Window window, View field, String text) {
        windows.received("set-text " + text.replace("\n", "\\n"));
        if (!field.has("set-text")) {
            store(window, field, text, 0);
        }
    }

    private void store(Window window, View field, String wanted, int afterCursor) {
        String text = formatted(wanted, field.get("format", ""));
        int limit = Integer.parseInt(field.get("maxLength", String.valueOf(text.length())));
        String old = field.text;
        field.text = text.substring(0, Math.min(limit, text.length()));
        field.selectionStart = field.selectionEnd = Math.max(field.text.length() - afterCursor, 0);
        if (!field.text.equals(old)) {
            windows.changed(window);
            window.owner.on(field, Window.Event.CHANGE);
        }
    }

    private static String formatted(String text, String format) {
        if (!format.contains("#")) {
            return format.equals("upper") ? text.toUpperCase(Locale.ROOT) : text;
        }
        String digits = text.replaceAll("\\D", "");
        StringBuilder filled = new StringBuilder();
        for (int i = 0, used = 0; i < format.length() && used < digits.length(); i++) {
            filled.append(format.charAt(i) == '#' ? digits.charAt(used++) : format.charAt(i));
        }
        return filled.toString();
    }
}

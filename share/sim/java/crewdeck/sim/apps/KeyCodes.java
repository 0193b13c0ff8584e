package crewdeck.sim.apps;

import java.util.HashMap;
import java.util.Map;

/** KeyEvent's codes. */
final class KeyCodes {
    static final int HOME = 3, BACK = 4, DPAD_LEFT = 21, DPAD_RIGHT = 22, DPAD_CENTER = 23, A = 29,
                     TAB = 61, ENTER = 66, DEL = 67, FORWARD_DEL = 112, MOVE_HOME = 122,
                     MOVE_END = 123, PASTE = 279;
    static final int META_SHIFT = 0x1, META_CTRL = 0x1000;

    /** Names in the order of their codes; "N:" restarts the count at N. */
    private static final String NAMES = "UNKNOWN SOFT_LEFT SOFT_RIGHT HOME BACK CALL ENDCALL "
            + "0 1 2 3 4 5 6 7 8 9 STAR POUND DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT DPAD_CENTER "
            + "VOLUME_UP VOLUME_DOWN POWER CAMERA CLEAR A B C D E F G H I J K L M N O P Q R S T U V "
            + "W X Y Z COMMA PERIOD ALT_LEFT ALT_RIGHT SHIFT_LEFT SHIFT_RIGHT TAB SPACE SYM EXPLORER "
            + "ENVELOPE ENTER DEL GRAVE MINUS EQUALS LEFT_BRACKET RIGHT_BRACKET BACKSLASH SEMICOLON "
            + "APOSTROPHE SLASH AT NUM HEADSETHOOK FOCUS PLUS MENU NOTIFICATION SEARCH "
            + "MEDIA_PLAY_PAUSE MEDIA_STOP MEDIA_NEXT MEDIA_PREVIOUS MEDIA_REWIND MEDIA_FAST_FORWARD "
            + "MUTE PAGE_UP PAGE_DOWN 111: ESCAPE FORWARD_DEL CTRL_LEFT CTRL_RIGHT 122: MOVE_HOME "
            + "MOVE_END 187: APP_SWITCH 223: SLEEP WAKEUP 277: CUT COPY PASTE";
    /** The character of each code from 7 on, or NUL. */
    private static final String CHARACTERS = "0123456789*#"
            + "\0".repeat(10)
            + "abcdefghijklmnopqrstuvwxyz,.\0\0\0\0\0 \0\0\0\0\0`-=[]\\;'/@\0\0\0+";
    private static final Map<String, Integer> CODES = new HashMap<>();

    static {
        int code = 0;
        for (String name : NAMES.split(" ")) {
            if (name.endsWith(":")) {
                code = Integer.parseInt(name.substring(0, name.length() - 1));
            } else {
                CODES.put(name, code++);
            }
        }
    }

    private KeyCodes() {}

    /** As KeyEvent.keyCodeFromString: a number, or a name with or without KEYCODE_, else 0. */
    static int parse(String text) {
        if (text.matches("\\d{1,3}")) {
            return Integer.parseInt(text);
        }
        return CODES.getOrDefault(text.replaceFirst("^KEYCODE_", ""), 0);
    }

    /** What a key types, or NUL. */
    static char character(int code) {
        return code >= 7 && code - 7 < CHARACTERS.length() ? CHARACTERS.charAt(code - 7) : 0;
    }
}

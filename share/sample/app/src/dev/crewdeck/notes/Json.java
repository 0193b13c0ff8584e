package dev.crewdeck.notes;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The little JSON that the server's flat objects need; org.json exists only on Android. */
final class Json {
    private static final String ESCAPES = "bfnrt";
    private static final String ESCAPED = "\b\f\n\r\t";

    private Json() {}

    static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                json.append(String.format(Locale.ROOT, "\\u%04x", (int) c));
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }

    /** 0 if there is no such whole number. */
    static int number(String object, String name) {
        Matcher digits = member(object, name, "(\\d{1,9})");
        return digits.find() ? Integer.parseInt(digits.group(1)) : 0;
    }

    /** Null if there is no such string. */
    static String string(String object, String name) {
        Matcher string =
                member(object, name, "\"((?:[^\"\\\\]++|\\\\u\\p{XDigit}{4}|\\\\[^u])*+)\"");
        if (!string.find()) {
            return null;
        }
        String raw = string.group(1);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < raw.length(); i++) {
            boolean escaped = raw.charAt(i) == '\\';
            char c = raw.charAt(escaped ? ++i : i);
            if (escaped && c == 'u') {
                c = (char) Integer.parseInt(raw.substring(i + 1, i + 5), 16);
                i += 4;
            } else if (escaped && ESCAPES.indexOf(c) >= 0) {
                c = ESCAPED.charAt(ESCAPES.indexOf(c));
            }
            text.append(c);
        }
        return text.toString();
    }

    /** Quotes inside a string are escaped, so no part of a value can pass for a name. */
    private static Matcher member(String object, String name, String value) {
        return Pattern.compile("[,{]\\s*\"" + name + "\"\\s*:\\s*" + value).matcher(object);
    }
}

package crewdeck.sim.views;

import java.util.ArrayList;
import java.util.List;

/** Text broken into lines, in a font whose letters are half as wide as its size. */
final class TextBlock {
    private static final int FIRST_WIDE = 0x2e80;

    final String text;
    final int lineHeight;
    int width, lines;
    /** The top left corner of the first line. */
    int left, top;

    private final int size;
    private final int[] x, line, advance;

    TextBlock(String text, int size, int maxWidth, int maxLines, boolean ellipsize) {
        this.text = text;
        this.size = size;
        lineHeight = size * 6 / 5;
        x = new int[text.length()];
        line = new int[text.length()];
        advance = new int[text.length()];
        int start = 0;
        do {
            int end = lineEnd(start, maxWidth);
            boolean cut = ellipsize && lines + 1 == maxLines && end < text.length();
            place(start, cut ? text.length() : end, cut ? maxWidth : Integer.MAX_VALUE);
            start = cut ? text.length() : end;
            lines++;
        } while (start < text.length());
        lines = Math.min(lines, maxLines);
        width = Math.min(width, maxWidth);
    }

    private int advanceOf(char c) {
        if (c == '\n' || Character.isLowSurrogate(c)) {
            return 0;
        }
        return c >= FIRST_WIDE ? size : size / 2;
    }

    /** After the last space, hyphen or wide character that fits, else inside the word. */
    private int lineEnd(int start, int maxWidth) {
        int used = 0, lastBreak = 0;
        for (int i = start; i < text.length(); i++) {
            char c = text.charAt(i);
            used += advanceOf(c);
            if (c == '\n') {
                return i + 1;
            }
            if (used > maxWidth && c != ' ' && i > start && advanceOf(c) > 0) {
                return lastBreak > 0 ? lastBreak : i;
            }
            if (c == ' ' || c == '-' || c >= FIRST_WIDE && !Character.isHighSurrogate(c)) {
                lastBreak = i + 1;
            }
        }
        return text.length();
    }

    /** What an ellipsis hides keeps a place on its line, with no width, as in Android. */
    private void place(int start, int end, int ellipsisAt) {
        int used = 0;
        boolean hidden = false;
        for (int i = start; i < end; i++) {
            hidden |= used + advanceOf(text.charAt(i)) > ellipsisAt;
            x[i] = used;
            line[i] = lines;
            advance[i] = hidden ? 0 : advanceOf(text.charAt(i));
            used += advance[i];
        }
        width = Math.max(width, used);
    }

    int height() {
        return lines * lineHeight;
    }

    List<Rect> boxes() {
        List<Rect> boxes = new ArrayList<>();
        for (int i = 0; i < x.length; i++) {
            boxes.add(new Rect(0, 0, advance[i], lineHeight)
                              .moved(left + x[i], top + line[i] * lineHeight));
        }
        return boxes;
    }
}

package crewdeck.sim.views;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Pixels of the screen. The right and bottom edges are outside. */
public record Rect(int left, int top, int right, int bottom) {
    public static final Rect NONE = new Rect(0, 0, 0, 0);

    private static final Pattern FORM =
            Pattern.compile("\\[(-?\\d+),(-?\\d+)\\]\\[(-?\\d+),(-?\\d+)\\]");

    static Rect parse(String text) {
        Matcher edges = FORM.matcher(text);
        if (!edges.matches()) {
            throw new IllegalArgumentException("bad bounds \"" + text + "\"");
        }
        return new Rect(Integer.parseInt(edges.group(1)), Integer.parseInt(edges.group(2)),
                Integer.parseInt(edges.group(3)), Integer.parseInt(edges.group(4)));
    }

    public int width() {
        return right - left;
    }

    public int height() {
        return bottom - top;
    }

    public boolean empty() {
        return right <= left || bottom <= top;
    }

    public boolean contains(float x, float y) {
        return x >= left && x < right && y >= top && y < bottom;
    }

    Rect moved(int x, int y) {
        return new Rect(left + x, top + y, right + x, bottom + y);
    }

    public Rect grown(int by) {
        return new Rect(left - by, top - by, right + by, bottom + by);
    }

    /** Edge by edge, as Android clips a view: one that lies outside comes out inverted. */
    public Rect clipped(Rect to) {
        return new Rect(Math.max(left, to.left), Math.max(top, to.top), Math.min(right, to.right),
                Math.min(bottom, to.bottom));
    }

    @Override
    public String toString() {
        return "[" + left + "," + top + "][" + right + "," + bottom + "]";
    }
}

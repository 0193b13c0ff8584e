package crewdeck.sim.views;

/** Measures and places views, by the rules of LinearLayout, FrameLayout and ScrollView. */
public final class Layout {
    /** A size that a view must take, or may take at most. */
    private record Limit(int size, boolean exact) {
        Limit less(int used) {
            return new Limit(Math.max(size - used, 0), exact);
        }

        int resolve(int wanted) {
            return exact ? size : Math.min(wanted, size);
        }
    }

    private static final Limit UNLIMITED = new Limit(1 << 28, false);
    private static final String MATCH = "match_parent", WRAP = "wrap_content";

    private final Metrics metrics;

    public Layout(Metrics metrics) {
        this.metrics = metrics;
    }

    /** Fill the area; or, if `floating`, take the height that is needed, in its middle. */
    public void arrange(View root, Rect area, boolean floating) {
        measure(root, new Limit(area.width(), true), new Limit(area.height(), !floating));
        place(root, area.left(), area.top() + (area.height() - root.frame.height()) / 2);
    }

    private int pixels(View view, String attribute, int fallbackDp) {
        return view.has(attribute) ? metrics.pixels(view.get(attribute, ""))
                                   : metrics.dp(fallbackDp);
    }

    /** This leaves each widget's frame relative to its parent's. */
    private void measure(View view, Limit width, Limit height) {
        if (view.widget == Widget.NODE) {
            measureChildren(view, new Limit(view.frame.width(), true),
                    new Limit(view.frame.height(), true), 0);
            return;
        }
        int padding = pixels(view, "padding", 0);
        int inset = pixels(view, "padding", view.widget.inset);
        Rect content = view.widget.hasText()
                ? measureText(view, width.less(2 * inset), inset)
                : measureChildren(view, width.less(2 * padding), height.less(2 * padding), padding);
        view.frame = new Rect(0, 0,
                width.resolve(Math.max(
                        content.right() + inset, pixels(view, "minWidth", view.widget.minWidth))),
                height.resolve(Math.max(content.bottom() + padding,
                        pixels(view, "minHeight", view.widget.minHeight))));
    }

    private Rect measureText(View view, Limit width, int inset) {
        boolean oneLine = view.editable && !view.multiLine;
        int size = metrics.pixels(view.get("textSize", view.editable ? "18sp" : "14sp"));
        view.block = new TextBlock(view.shownText(), size, (oneLine ? UNLIMITED : width).size,
                Integer.parseInt(view.get("maxLines", "9999")), view.has("ellipsize"));
        return new Rect(0, 0, view.block.width, view.block.height())
                .moved(inset, pixels(view, "padding", 0));
    }

    /** The extent of the children. Those with a weight share what the others leave. */
    private Rect measureChildren(View view, Limit width, Limit height, int padding) {
        boolean across = view.widget == Widget.SIDE_SCROLLER
                || view.widget == Widget.COLUMN
                        && view.get("orientation", "horizontal").equals("horizontal");
        boolean scrolls = view.widget.scrolls() || view.scrollable();
        Limit along = scrolls ? UNLIMITED : across ? width : height;
        int used = 0;
        float weights = 0;
        for (View child : view.children) {
            float weight = weight(child, along, across);
            weights += weight;
            if (weight == 0) {
                Limit left = along.less(view.widget == Widget.FRAME ? 0 : used);
                measure(child, limit(child, "layout_width", across ? left : width, !across),
                        limit(child, "layout_height", across ? height : left, false));
                used += takesRoom(child) ? length(child, across) : 0;
            }
        }
        for (View child : view.children) {
            float weight = weight(child, along, across);
            if (weight > 0) {
                Limit share = new Limit((int) (along.less(used).size * weight / weights), true);
                measure(child, across ? share : limit(child, "layout_width", width, true),
                        across ? limit(child, "layout_height", height, false) : share);
            }
        }
        return lineUp(view, across, padding);
    }

    private static boolean takesRoom(View view) {
        return !view.gone && view.widget != Widget.NODE;
    }

    private static float weight(View view, Limit along, boolean across) {
        if (!takesRoom(view) || !along.exact || view.parent.widget == Widget.FRAME) {
            return 0;
        }
        boolean fills = !across && !view.has("layout_height")
                && (view.widget == Widget.SCROLLER || view.widget == Widget.RECYCLER);
        return Float.parseFloat(view.get("layout_weight", fills ? "1" : "0"));
    }

    private Limit limit(View view, String attribute, Limit parent, boolean matchByDefault) {
        String wanted = view.get(attribute, matchByDefault ? MATCH : WRAP);
        Limit room = parent.less(margin(view, attribute.equals("layout_width")));
        switch (wanted) {
            case MATCH:
                return room;
            case WRAP:
                return new Limit(room.size, false);
            default:
                return new Limit(metrics.pixels(wanted), true);
        }
    }

    private int margin(View view, boolean across) {
        return pixels(view, across ? "layout_marginLeft" : "layout_marginTop", 0);
    }

    private int length(View view, boolean across) {
        return margin(view, across) + (across ? view.frame.width() : view.frame.height());
    }

    private Rect lineUp(View view, boolean across, int padding) {
        int offset = 0, right = padding, bottom = padding;
        for (View child : view.children) {
            if (takesRoom(child)) {
                child.frame =
                        child.frame.moved(padding + margin(child, true) + (across ? offset : 0),
                                padding + margin(child, false) + (across ? 0 : offset));
                offset += view.widget == Widget.FRAME ? 0 : length(child, across);
                right = Math.max(right, child.frame.right());
                bottom = Math.max(bottom, child.frame.bottom());
            }
        }
        return new Rect(0, 0, right, bottom);
    }

    private void place(View view, int parentLeft, int parentTop) {
        if (view.widget != Widget.NODE) {
            view.frame = view.frame.moved(parentLeft, parentTop);
        }
        Rect frame = view.frame;
        if (view.block != null) {
            view.block.left = frame.left() + pixels(view, "padding", view.widget.inset);
            view.block.top = frame.top() + Math.max(frame.height() - view.block.height(), 0) / 2;
        }
        view.maxScrollX = view.maxScrollY = 0;
        for (View child : view.children) {
            place(child, frame.left(), frame.top());
            if (!child.gone && (view.widget.scrolls() || view.scrollable())) {
                view.maxScrollX = Math.max(view.maxScrollX, child.frame.right() - frame.right());
                view.maxScrollY = Math.max(view.maxScrollY, child.frame.bottom() - frame.bottom());
            }
        }
        view.scrollBy(0, 0);
    }
}

package crewdeck.sim.views;

/** The kinds of view, each with the defaults that Android's Material theme gives it. */
public enum Widget {
    /** A node of a dump, which has bounds of its own. */
    NODE(0, 0, 0),
    COLUMN(0, 0, 0),
    FRAME(0, 0, 0),
    SCROLLER(0, 0, 0),
    SIDE_SCROLLER(0, 0, 0),
    /** A scroller that keeps only the rows in sight. */
    RECYCLER(0, 0, 0),
    LABEL(0, 0, 0),
    BUTTON(88, 48, 12),
    FIELD(0, 48, 4),
    TOGGLE(48, 48, 4),
    IMAGE(48, 48, 0),
    IMAGE_BUTTON(48, 48, 0);

    /** In dp. The inset is the padding on the left and the right. */
    final int minWidth, minHeight, inset;

    Widget(int minWidth, int minHeight, int inset) {
        this.minWidth = minWidth;
        this.minHeight = minHeight;
        this.inset = inset;
    }

    static Widget named(String element) {
        switch (element) {
            case "node":
                return NODE;
            case "LinearLayout":
                return COLUMN;
            case "FrameLayout":
                return FRAME;
            case "ScrollView":
            case "WebView":
                return SCROLLER;
            case "HorizontalScrollView":
                return SIDE_SCROLLER;
            case "RecyclerView":
            case "ListView":
                return RECYCLER;
            case "TextView":
                return LABEL;
            case "Button":
                return BUTTON;
            case "EditText":
                return FIELD;
            case "CheckBox":
            case "Switch":
            case "RadioButton":
                return TOGGLE;
            case "ImageView":
                return IMAGE;
            case "ImageButton":
                return IMAGE_BUTTON;
            default:
                throw new IllegalArgumentException("unknown view <" + element + ">");
        }
    }

    static String className(String element) {
        switch (element) {
            case "node":
                return "android.view.View";
            case "WebView":
                return "android.webkit.WebView";
            case "RecyclerView":
                return "androidx.recyclerview.widget.RecyclerView";
            default:
                return "android.widget." + element;
        }
    }

    boolean scrolls() {
        return this == SCROLLER || this == SIDE_SCROLLER || this == RECYCLER;
    }

    boolean takesTaps() {
        return this == BUTTON || this == FIELD || this == TOGGLE || this == IMAGE_BUTTON;
    }

    boolean hasText() {
        return this == LABEL || this == BUTTON || this == FIELD || this == TOGGLE;
    }
}

package crewdeck.sim.views;

import crewdeck.sim.system.Element;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A view, made from a widget of a layout or from a node of a dump: see crewdeck-screens(5). */
public final class View {
    public final String className;
    public final String packageName;
    /** "PACKAGE:id/NAME", a bare tag, or null. */
    public final String id;
    public final String hint;
    public final String description;
    public final boolean editable, checkable, password, multiLine, longClickable;
    public final List<View> children = new ArrayList<>();
    public View parent;
    public String text;
    public int selectionStart, selectionEnd;
    public boolean clickable, enabled, checked, gone;
    /** For the app's own use. */
    public Object tag;

    final Widget widget;
    /** Where the view would be if nothing were scrolled. */
    Rect frame = Rect.NONE;
    int scrollX, scrollY, maxScrollX, maxScrollY;
    TextBlock block;

    private final Map<String, String> attributes;

    /** Bad attributes are an IllegalArgumentException. */
    public View(Element element, String packageName) {
        attributes = element.attributes();
        widget = Widget.named(element.name());
        className = get("class", Widget.className(element.name()));
        this.packageName = get("package", packageName);
        String name = get("id", "").replaceFirst("^@\\+?id/", "");
        id = name.isEmpty() ? get("resource-id", null) : packageName + ":id/" + name;
        hint = get("hint", null);
        description = get("content-desc", get("contentDescription", null));
        setText(get("text", ""));
        editable = is("editable", className.endsWith("EditText"));
        checkable = is("checkable", widget == Widget.TOGGLE);
        password = is("password", get("inputType", "").contains("Password"));
        multiLine = get("inputType", "").contains("MultiLine");
        longClickable = is("long-clickable", editable) || has("on-long-tap");
        clickable = is("clickable", widget.takesTaps() || editable) || has("on-tap")
                || has("on-long-tap") || has("on-double-tap");
        enabled = is("enabled", true);
        checked = is("checked", false);
        gone = !get("visibility", "visible").equals("visible");
        frame = widget == Widget.NODE ? Rect.parse(get("bounds", "")) : Rect.NONE;
        for (Element child : element.children()) {
            for (Element copy : copies(child)) {
                add(children.size(), new View(copy, packageName));
            }
        }
    }

    private static List<Element> copies(Element element) {
        List<Element> copies = new ArrayList<>();
        String repeat = element.get("repeat");
        for (int n = 1; repeat != null && n <= Integer.parseInt(repeat); n++) {
            copies.add(numbered(element, String.valueOf(n)));
        }
        return repeat == null ? List.of(element) : copies;
    }

    private static Element numbered(Element element, String n) {
        Map<String, String> attributes = new HashMap<>(element.attributes());
        attributes.replaceAll((name, value) -> value.replace("{n}", n));
        return new Element(element.name(), attributes,
                element.children().stream().map(child -> numbered(child, n)).toList());
    }

    /** An attribute; an empty one counts as absent, as in a dump. */
    public String get(String name, String fallback) {
        String value = attributes.get(name);
        return value == null || value.isEmpty() ? fallback : value;
    }

    public boolean has(String name) {
        return get(name, null) != null;
    }

    public boolean is(String name, boolean fallback) {
        return has(name) ? get(name, "").equals("true") : fallback;
    }

    public void add(int index, View child) {
        child.parent = this;
        children.add(index, child);
    }

    /** This view and those below it that pass the test, in tree order. */
    public List<View> all(Predicate<View> test) {
        List<View> found = new ArrayList<>();
        collect(test, found);
        return found;
    }

    private void collect(Predicate<View> test, List<View> found) {
        if (test.test(this)) {
            found.add(this);
        }
        children.forEach(child -> child.collect(test, found));
    }

    /** Replace the text, and put the cursor at its end. */
    public void setText(String value) {
        text = value;
        selectionStart = selectionEnd = value.length();
    }

    /** Whether it has this id, given without its package. */
    public boolean named(String name) {
        return id != null && (id.equals(name) || id.endsWith("/" + name));
    }

    /** The first view with that id. */
    public View find(String name) {
        List<View> found = all(view -> view.named(name));
        if (found.isEmpty()) {
            throw new IllegalArgumentException("no view has the id " + name);
        }
        return found.get(0);
    }

    /** The children that accessibility is told of. */
    public List<View> accessibleChildren() {
        List<View> told = new ArrayList<>();
        for (View child : children) {
            if (!child.gone && (widget != Widget.RECYCLER || !child.bounds().empty())) {
                told.add(child);
            }
        }
        return told;
    }

    /** On the screen: scrolled, and clipped by the ancestors. */
    public Rect bounds() {
        return onScreen(frame);
    }

    Rect onScreen(Rect unscrolled) {
        Rect rect = unscrolled;
        for (View above = parent; above != null; above = above.parent) {
            // A dump's nodes have been clipped already, where Android clipped them.
            if (above.widget != Widget.NODE || above.scrollable()) {
                rect = rect.moved(-above.scrollX, -above.scrollY).clipped(above.frame);
            }
        }
        return rect;
    }

    public boolean shown() {
        return !gone && (parent == null || parent.shown());
    }

    public boolean focusable() {
        return is("focusable", clickable || widget.scrolls());
    }

    public boolean scrollable() {
        return is("scrollable", widget.scrolls() && maxScrollX + maxScrollY > 0);
    }

    public boolean scrollsAlong(boolean vertically) {
        return scrollable() && (vertically ? maxScrollY : maxScrollX) > 0;
    }

    public boolean canScroll(boolean forward) {
        return forward ? scrollX < maxScrollX || scrollY < maxScrollY : scrollX + scrollY > 0;
    }

    public void scrollBy(int x, int y) {
        scrollX = Math.max(0, Math.min(scrollX + x, maxScrollX));
        scrollY = Math.max(0, Math.min(scrollY + y, maxScrollY));
    }

    public boolean showingHint() {
        return text.isEmpty() && hint != null;
    }

    /** What is drawn, which is also what accessibility reports. */
    public String shownText() {
        if (showingHint()) {
            return hint;
        }
        if (password) {
            return "\u2022".repeat(text.length());
        }
        return editable && !multiLine ? text.replace('\n', ' ') : text;
    }

    /** The box of each char of the shown text, or null where it is out of sight. */
    public List<Rect> characterBoxes() {
        List<Rect> boxes = new ArrayList<>();
        for (Rect box : block == null ? List.<Rect>of() : block.boxes()) {
            boolean inSight = box.top() < frame.bottom() && box.bottom() > frame.top()
                    && box.left() <= frame.right();
            boxes.add(inSight ? onScreen(box.clipped(frame)) : null);
        }
        return boxes;
    }

    /** The topmost, deepest view under a point that passes the test, or null. */
    public View at(float x, float y, Predicate<View> test) {
        if (gone || widget != Widget.NODE && !bounds().contains(x, y)) {
            return null;
        }
        for (int i = children.size() - 1; i >= 0; i--) {
            View found = children.get(i).at(x, y, test);
            if (found != null) {
                return found;
            }
        }
        return test.test(this) && bounds().contains(x, y) ? this : null;
    }
}

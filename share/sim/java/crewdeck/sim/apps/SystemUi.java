package crewdeck.sim.apps;

import crewdeck.sim.system.Element;
import crewdeck.sim.views.View;
import crewdeck.sim.views.Xml;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The windows that belong to no app. */
final class SystemUi {
    private static final String KEYBOARD = "com.google.android.inputmethod.latin";
    private static final List<String> KEY_ROWS =
            List.of("I the to", "q w e r t y u i o p", "a s d f g h j k l", "z x c v b n m");

    private SystemUi() {}

    /** The frames that Android puts around the content of every window. */
    static Element decoration(Element content) {
        Element frame = Xml.of("FrameLayout", List.of(content), "resource-id", "android:id/content",
                "layout_height", "match_parent");
        return Xml.of("FrameLayout", List.of(frame));
    }

    static View decorate(Element content, String packageName) {
        return new View(decoration(content), packageName);
    }

    static Element column(List<Element> children) {
        return Xml.of("LinearLayout", children, "orientation", "vertical", "layout_height",
                "match_parent");
    }

    static Window statusBar() {
        Element clock = Xml.of("TextView", "id", "clock", "text", "12:00", "textSize", "14dp");
        return window(Window.Kind.STATUS_BAR, "StatusBar", "com.android.systemui",
                Xml.of("LinearLayout", List.of(clock), "id", "status_bar"), view -> {});
    }

    /** Its top row is the suggestion strip. */
    static Window keyboard(Keys keys) {
        List<Element> rows = new ArrayList<>();
        for (String row : KEY_ROWS) {
            List<Element> caps = new ArrayList<>();
            for (String cap : row.split(" ")) {
                caps.add(Xml.of("FrameLayout", "content-desc", cap, "clickable", "true",
                        "layout_weight", "1", "layout_height", "match_parent"));
            }
            rows.add(Xml.of("LinearLayout", caps, "layout_weight", "1"));
        }
        return window(Window.Kind.KEYBOARD, "InputMethod", KEYBOARD, column(rows),
                view -> keys.commit(view.description));
    }

    /** `answer` hears whether the user chose to close the app. */
    static Window notResponding(String packageName, String label, Consumer<Boolean> answer) {
        Element content = column(List.of(
                Xml.of("TextView", "resource-id", "android:id/alertTitle", "text",
                        label + " isn't responding", "textSize", "20sp", "padding", "16dp"),
                Xml.of("Button", "resource-id", "android:id/aerr_close", "text", "Close app"),
                Xml.of("Button", "resource-id", "android:id/aerr_wait", "text", "Wait")));
        return window(Window.Kind.ALERT, "Application Not Responding: " + packageName, "android",
                content, view -> answer.accept(view.id.endsWith("close")));
    }

    private static Window window(Window.Kind kind, String name, String packageName, Element content,
            Consumer<View> tapped) {
        Window window = new Window(kind, name, null, new Window.Owner() {
            @Override
            public void on(View view, Window.Event event) {
                if (event == Window.Event.TAP) {
                    tapped.accept(view);
                }
            }

            @Override
            public void back() {}
        });
        window.setRoot(decorate(content, packageName));
        return window;
    }
}

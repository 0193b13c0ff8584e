package crewdeck.sim.apps;

import crewdeck.sim.system.Component;
import crewdeck.sim.system.Element;
import crewdeck.sim.system.Intent;
import crewdeck.sim.views.View;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An activity of an app made of screens: it runs the actions of crewdeck-screens(5). */
final class ScreenActivity extends Activity {
    /** A screen that is open, with the state of its views. */
    private record Page(Element screen, View root, Window window) {}

    private static final Pattern REFERENCE = Pattern.compile("\\{(extra:)?([\\w.]+)\\}");
    private static final Pattern ACTION = Pattern.compile(
            "back|anr|crash( .*)?|hang( \\d+)?|wait \\d+"
                    + "|(go|start|dialog|count|show|hide|enable|disable|focus) \\S+|(set|toast|log) .+",
            Pattern.DOTALL);
    private static final long FOR_EVER_MS = Integer.MAX_VALUE;

    private final Element app;
    private final Element first;
    /** The newest first. Back closes one. */
    private final Deque<Page> pages = new ArrayDeque<>();

    ScreenActivity(AppProcess process, Component component, Element app, Element first) {
        super(process, component);
        this.app = app;
        this.first = first;
    }

    /** Throw IllegalArgumentException for a bad action in this element or below it. */
    static void check(Element app, Element element) {
        element.attributes().forEach((name, script) -> {
            for (String action : name.startsWith("on-") ? actions(script) : List.<String>of()) {
                if (!ACTION.matcher(action).matches()) {
                    throw new IllegalArgumentException("bad action \"" + action + "\" in " + name);
                }
                if (action.matches("(go|start|dialog) [^{]*")) {
                    screen(app, action.split(" ")[1]);
                }
            }
        });
        element.children().forEach(child -> check(app, child));
    }

    private static List<String> actions(String script) {
        return Arrays.stream(script.split(";"))
                .map(String::strip)
                .filter(a -> !a.isEmpty())
                .toList();
    }

    private static Element screen(Element app, String name) {
        return app.all("screen")
                .stream()
                .filter(screen -> name.equals(screen.get("name")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no screen is named " + name));
    }

    @Override
    protected void onIntent(Intent received) {
        open(first, window);
        for (Element link : app.all("link")) {
            Element filter = ScreenApps.filter(link);
            if (received.data != null && first == app.first("screen")
                    && received.matches(filter, false)) {
                run(actions(link.get("on-open", "")));
            }
        }
    }

    @Override
    void onConfiguration() {
        if (!"true".equals(app.get("configChanges"))) {
            super.onConfiguration();
        }
    }

    @Override
    public void on(View view, Window.Event event) {
        run(actions(view.get(event.attribute, "")));
    }

    @Override
    public void back() {
        run(actions(pages.peek().screen.get("on-back", "back")));
    }

    private void open(Element screen, Window in) {
        Page page = new Page(screen, new View(screen.children().get(0), app.get("package")), in);
        pages.push(page);
        show(page);
        if (screen.get("on-tick") != null) {
            tickLater(page);
        }
        run(actions(screen.get("on-show", "")));
    }

    private void show(Page page) {
        page.window.setRoot(page.root);
        page.window.silent = "true".equals(page.screen.get("silent"));
        page.window.secure = "true".equals(page.screen.get("secure"));
        process.windows.hideKeyboard();
        process.windows.changed(page.window);
    }

    private void tickLater(Page page) {
        process.post(Long.parseLong(page.screen.get("tick", "100")), () -> {
            if (pages.contains(page) && process.windows.activities.contains(this)) {
                tickLater(page);
                run(actions(page == pages.peek() ? page.screen.get("on-tick") : ""));
            }
        });
    }

    private void close() {
        if (pages.size() == 1) {
            super.back();
            return;
        }
        Page closed = pages.pop();
        if (closed.window == pages.peek().window) {
            show(pages.peek());
        } else {
            windows.remove(closed.window);
            process.windows.events.windowsChanged();
        }
    }

    private void run(List<String> script) {
        for (int i = 0; i < script.size() && process.alive; i++) {
            String[] words = (script.get(i) + " ").split(" ", 2);
            String operand = expand(words[1].strip());
            List<String> rest = script.subList(i + 1, script.size());
            if (words[0].equals("wait")) {
                process.post(Long.parseLong(operand), () -> run(rest));
                return;
            }
            if (words[0].equals("hang")) {
                process.hang(operand.isEmpty() ? FOR_EVER_MS : Long.parseLong(operand));
                process.run(() -> run(rest));
                return;
            }
            perform(words[0], operand);
        }
    }

    private String expand(String text) {
        return REFERENCE.matcher(text).replaceAll(reference -> {
            String name = reference.group(2);
            Object value = reference.group(1) != null ? intent.extras.get(name)
                    : name.equals("link")             ? intent.data
                                                      : pageWith(name).root.find(name).text;
            return Matcher.quoteReplacement(value == null ? "" : value.toString());
        });
    }

    /** The newest open screen that has this id. */
    private Page pageWith(String id) {
        return pages.stream()
                .filter(page -> !page.root.all(view -> view.named(id)).isEmpty())
                .findFirst()
                .orElse(pages.peek());
    }

    private void perform(String verb, String operand) {
        String name = app.get("package");
        switch (verb) {
            case "go":
                open(screen(app, operand), pages.peek().window);
                break;
            case "start":
                process.activities.push(
                        new ScreenActivity(process, component, app, screen(app, operand)), intent);
                break;
            case "dialog":
                Window dialog = new Window(Window.Kind.DIALOG, component.fullName(), process, this);
                windows.add(dialog);
                process.windows.events.windowsChanged();
                open(screen(app, operand), dialog);
                break;
            case "back":
                close();
                break;
            case "toast":
                process.windows.toast(name, operand);
                break;
            case "log":
                process.log('I', "Screens", operand);
                break;
            case "crash":
                process.activities.crash(process,
                        Reports.stackTrace("java.lang.IllegalStateException: "
                                        + (operand.isEmpty() ? "planted crash" : operand),
                                List.of(name + ".Main.onClick(Main.java:42)",
                                        "android.view.View.performClick(View.java:7659)")));
                break;
            case "anr":
                process.hang(FOR_EVER_MS);
                process.inputTimedOut(window, "MotionEvent");
                break;
            default:
                change(verb, (operand + " ").split(" ", 2));
        }
    }

    private void change(String verb, String[] idAndText) {
        Page page = pageWith(idAndText[0]);
        View view = page.root.find(idAndText[0]);
        switch (verb) {
            case "set":
                view.setText(idAndText[1].substring(0, Math.max(idAndText[1].length() - 1, 0)));
                break;
            case "count":
                view.setText(
                        Pattern.compile("\\d+(?=\\D*$)")
                                .matcher(view.text)
                                .replaceFirst(number
                                        -> String.valueOf(Long.parseLong(number.group()) + 1)));
                break;
            case "show":
            case "hide":
                view.gone = verb.equals("hide");
                break;
            case "enable":
            case "disable":
                view.enabled = verb.equals("enable");
                break;
            default:
                page.window.focus = view;
                process.windows.showKeyboard(page.window);
        }
        process.windows.changed(page.window);
    }
}

package crewdeck.sim.apps;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.Element;
import crewdeck.sim.system.Intent;
import crewdeck.sim.system.Packages;
import crewdeck.sim.views.Layout;
import crewdeck.sim.views.Metrics;
import crewdeck.sim.views.View;
import crewdeck.sim.views.Xml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Installs the apps of crewdeck-screens(5). */
public final class ScreenApps extends Service {
    /** Each app's file by its package, with every screen reduced to one root view. */
    private static final class Installed extends ConcurrentHashMap<String, Element> {
        private static final long serialVersionUID = 1;
    }

    private static final List<String> SELECTORS = List.of("text", "id", "content-desc");

    private final Packages packages = phone.service(Packages.class);
    private final Installed apps = phone.onDisk(Installed.class, Installed::new);

    public ScreenApps(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.control("app", this::install);
        phone.service(Activities.class).offer(apps::containsKey, process -> component -> {
            Element app = apps.get(process.app.name());
            return new ScreenActivity(process, component, app, app.first("screen"));
        });
        packages.onChange((change, app) -> {
            if (change == Packages.Change.REMOVED) {
                apps.remove(app.name());
            }
        });
    }

    private int install(Call call) throws IOException {
        Path file = Path.of(call.caller.directory()).resolve(call.nextArgRequired());
        Element app;
        try {
            app = load(file);
        } catch (IllegalArgumentException | IOException e) {
            return call.fail(2, file + ": " + (e instanceof IOException ? e : e.getMessage()));
        }
        List<Element> filters = new ArrayList<>();
        filters.add(Home.filter(Intent.MAIN, Intent.LAUNCHER, List.of()));
        for (Element link : app.all("link")) {
            filters.add(filter(link));
        }
        apps.put(app.get("package"), app);
        packages.add(Home.manifest(app.get("package"),
                             List.of(Xml.of("activity", filters, "name", ".Main")),
                             app.values("permission", "name")),
                List.of(), false, false);
        return 0;
    }

    static Element filter(Element link) {
        Element filter =
                Home.linkFilter(List.of(new Element("data", link.attributes(), List.of())));
        filter.attributes().put(
                "autoVerify", String.valueOf(link.get("scheme", "").matches("https?")));
        return filter;
    }

    private Element load(Path file) throws IOException {
        Element app = Xml.read(Files.newInputStream(file));
        if (!app.name().equals("app") || !"1".equals(app.get("format"))
                || app.get("package") == null || app.all("screen").isEmpty()) {
            throw new IllegalArgumentException(
                    "expected <app format=\"1\" package=\"...\"> with a <screen>");
        }
        for (Element screen : app.all("screen")) {
            Element root = root(screen, file);
            screen.children().clear();
            screen.children().add(root);
            // Trying it out finds bad views and sizes now, and not when the screen is shown.
            Metrics metrics = phone.service(Windows.class).metrics();
            new Layout(metrics).arrange(
                    new View(root, app.get("package")), metrics.screen(), false);
        }
        ScreenActivity.check(app, app);
        return app;
    }

    private static Element root(Element screen, Path file) throws IOException {
        List<Element> views = new ArrayList<>(screen.children());
        views.removeAll(screen.all("on"));
        if (screen.get("dump") != null) {
            views.addAll(0,
                    Xml.read(Files.newInputStream(file.resolveSibling(screen.get("dump"))))
                            .children());
        }
        boolean recorded = views.size() == 1 && views.get(0).name().equals("node");
        Element root = recorded ? views.get(0) : SystemUi.decoration(SystemUi.column(views));
        for (Element patch : screen.all("on")) {
            if (!apply(patch, root)) {
                throw new IllegalArgumentException("no view matches <on> " + patch.attributes());
            }
        }
        return root;
    }

    private static boolean apply(Element patch, Element view) {
        boolean matches = SELECTORS.stream().allMatch(name -> selects(patch, name, view));
        if (matches) {
            Map<String, String> additions = new HashMap<>(patch.attributes());
            additions.keySet().removeAll(SELECTORS);
            view.attributes().putAll(additions);
        }
        for (Element child : view.children()) {
            matches |= apply(patch, child);
        }
        return matches;
    }

    private static boolean selects(Element patch, String name, Element view) {
        String wanted = patch.get(name);
        return wanted == null || wanted.equals(view.get(name))
                || name.equals("id") && ("/" + view.get("resource-id")).endsWith("/" + wanted);
    }
}

package crewdeck.sim.system;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a package declares. */
public record Manifest(Element root) implements Serializable {
    /** The manifest of an app without an APK, whose one activity has this category. */
    public static Manifest of(String packageName, String activity, String category) {
        Element filter = new Element("intent-filter", Map.of(),
                List.of(named("action", Intent.MAIN), named("category", category),
                        named("category", Intent.DEFAULT)));
        List<Element> activities = activity == null
                ? List.of()
                : List.of(new Element(
                        "activity", Map.of("name", activity, "exported", "true"), List.of(filter)));
        return new Manifest(new Element("manifest",
                Map.of("package", packageName, "versionCode", "1", "versionName", "1.0"),
                List.of(new Element("uses-sdk",
                                Map.of("minSdkVersion", "24", "targetSdkVersion", "34"), List.of()),
                        new Element("application", Map.of(), activities))));
    }

    private static Element named(String element, String name) {
        return new Element(element, Map.of("name", name), List.of());
    }

    public String packageName() {
        return root.get("package");
    }

    public long versionCode() {
        return Long.decode(root.get("versionCode", "0"));
    }

    public int minSdk() {
        return Integer.decode(root.first("uses-sdk").get("minSdkVersion", "1"));
    }

    public int targetSdk() {
        return Integer.decode(
                root.first("uses-sdk").get("targetSdkVersion", String.valueOf(minSdk())));
    }

    public Element application() {
        return root.first("application");
    }

    public boolean debuggable() {
        return "true".equals(application().get("debuggable"));
    }

    public List<String> permissions() {
        return root.values("uses-permission", "name");
    }

    public List<Component> activities() {
        List<Component> found = new ArrayList<>();
        for (Element element : application().children()) {
            if (element.name().equals("activity") || element.name().equals("activity-alias")) {
                String name = element.get("name", "");
                String dotted = name.contains(".") ? name : "." + name;
                found.add(new Component(packageName(),
                        dotted.startsWith(".") ? packageName() + dotted : dotted, element));
            }
        }
        return found;
    }
}

package crewdeck.sim.system;

import java.io.Serializable;

/** An activity of an installed package, and the element that declares it. */
public record Component(String packageName, String className, Element element)
        implements Serializable {
    /** "com.example/.Main" */
    public String shortName() {
        boolean inPackage = className.startsWith(packageName + ".");
        return packageName + "/" + className.substring(inPackage ? packageName.length() : 0);
    }

    /** "com.example/com.example.Main" */
    public String fullName() {
        return packageName + "/" + className;
    }

    public boolean exported() {
        boolean hasFilter = !element.all("intent-filter").isEmpty();
        return Boolean.parseBoolean(element.get("exported", String.valueOf(hasFilter)));
    }
}

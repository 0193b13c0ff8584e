package crewdeck.sim.system;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** An element of a manifest. Attribute names have no "android:", and references read "@0x7f...". */
public record Element(String name, Map<String, String> attributes, List<Element> children)
        implements Serializable {
    /** Null when it is absent. */
    public String get(String attribute) {
        return attributes.get(attribute);
    }

    public String get(String attribute, String fallback) {
        return attributes.getOrDefault(attribute, fallback);
    }

    public List<Element> all(String childName) {
        return children.stream().filter(child -> child.name.equals(childName)).toList();
    }

    /** The first child of that name, or an empty one. */
    public Element first(String childName) {
        List<Element> found = all(childName);
        return found.isEmpty() ? new Element(childName, Map.of(), List.of()) : found.get(0);
    }

    /** One attribute of every child of that name that has it. */
    public List<String> values(String childName, String attribute) {
        return all(childName)
                .stream()
                .map(child -> child.get(attribute))
                .filter(value -> value != null)
                .toList();
    }
}

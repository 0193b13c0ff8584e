package crewdeck.sim.views;

import crewdeck.sim.system.Element;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Layouts and dumps as elements. */
public final class Xml {
    private Xml() {}

    /** Attribute names lose their prefix. Bad XML is an IllegalArgumentException. */
    public static Element read(InputStream in) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
        try (in) {
            XMLStreamReader xml = factory.createXMLStreamReader(in);
            Deque<Element> open = new ArrayDeque<>();
            open.push(new Element("", Map.of(), new ArrayList<>()));
            for (;;) {
                int event = xml.next();
                if (event == XMLStreamReader.START_ELEMENT) {
                    Element element = opened(xml);
                    open.peek().children().add(element);
                    open.push(element);
                } else if (event == XMLStreamReader.END_ELEMENT) {
                    Element closed = open.pop();
                    if (open.size() == 1) {
                        return closed;
                    }
                }
            }
        } catch (XMLStreamException e) {
            throw new IllegalArgumentException(e.getMessage().replace('\n', ' '));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Element opened(XMLStreamReader xml) {
        Map<String, String> attributes = new HashMap<>();
        for (int i = 0; i < xml.getAttributeCount(); i++) {
            attributes.put(xml.getAttributeLocalName(i), xml.getAttributeValue(i));
        }
        return new Element(xml.getLocalName(), attributes, new ArrayList<>());
    }

    /** An element with attributes given as name, value, name, value. */
    public static Element of(String name, List<Element> children, String... pairs) {
        Map<String, String> attributes = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            attributes.put(pairs[i], pairs[i + 1]);
        }
        return new Element(name, attributes, children);
    }

    public static Element of(String name, String... pairs) {
        return of(name, List.of(), pairs);
    }
}

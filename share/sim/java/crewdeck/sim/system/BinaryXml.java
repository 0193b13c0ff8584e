package crewdeck.sim.system;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Android's compiled XML, as ResourceTypes.h lays it out. */
final class BinaryXml {
    private static final int STRING_POOL = 0x0001;
    private static final int START_ELEMENT = 0x0102;
    private static final int END_ELEMENT = 0x0103;
    private static final int CHUNK_HEADER = 8;
    private static final int UTF8_FLAG = 0x100;
    private static final int TYPE_REFERENCE = 0x01;
    private static final int TYPE_STRING = 0x03;
    private static final int TYPE_BOOLEAN = 0x12;

    private final ByteBuffer bytes;
    private int pool;

    private BinaryXml(byte[] file) {
        bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    }

    static Element parse(byte[] file) throws IOException {
        try {
            return new BinaryXml(file).root();
        } catch (IndexOutOfBoundsException e) {
            throw new IOException("Corrupt XML binary file", e);
        }
    }

    private Element root() throws IOException {
        Deque<Element> open = new ArrayDeque<>();
        for (int at = CHUNK_HEADER; bytes.getInt(at + 4) >= CHUNK_HEADER;
                at += bytes.getInt(at + 4)) {
            int type = u16(at);
            if (type == STRING_POOL) {
                pool = at;
            } else if (type == START_ELEMENT) {
                open.push(element(at + u16(at + 2)));
            } else if (type == END_ELEMENT && !open.isEmpty()) {
                Element closed = open.pop();
                if (open.isEmpty()) {
                    return closed;
                }
                open.peek().children().add(closed);
            }
        }
        throw new IOException("Corrupt XML binary file");
    }

    private Element element(int at) {
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int i = 0; i < u16(at + 12); i++) {
            int attribute = at + u16(at + 8) + i * u16(at + 10);
            attributes.put(string(bytes.getInt(attribute + 4)),
                    value(bytes.get(attribute + 15), bytes.getInt(attribute + 16)));
        }
        List<Element> children = new ArrayList<>();
        return new Element(string(bytes.getInt(at + 4)), attributes, children);
    }

    private String value(int type, int data) {
        if (type == TYPE_STRING) {
            return string(data);
        }
        if (type == TYPE_REFERENCE) {
            return String.format("@0x%08x", data);
        }
        return type == TYPE_BOOLEAN ? String.valueOf(data != 0) : String.valueOf(data);
    }

    private String string(int index) {
        int at = pool + bytes.getInt(pool + 20) + bytes.getInt(pool + u16(pool + 2) + 4 * index);
        if ((bytes.getInt(pool + 16) & UTF8_FLAG) == 0) {
            return new String(bytes.array(), at + 2, 2 * u16(at), StandardCharsets.UTF_16LE);
        }
        // The length in characters, then in bytes; each takes a second byte from 128 on.
        at += bytes.get(at) < 0 ? 2 : 1;
        boolean wide = bytes.get(at) < 0;
        int length = wide ? (bytes.get(at) & 0x7f) << 8 | bytes.get(at + 1) & 0xff : bytes.get(at);
        return new String(bytes.array(), at + (wide ? 2 : 1), length, StandardCharsets.UTF_8);
    }

    private int u16(int at) {
        return bytes.getShort(at) & 0xffff;
    }
}

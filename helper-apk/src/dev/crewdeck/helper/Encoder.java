package dev.crewdeck.helper;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.Adler32;
import java.util.zip.CRC32;

/** Writes a frame of the protocol in crewdeck-helper(5). */
final class Encoder {
    private static final int HEADER = 4;

    private byte[] data = new byte[4096];
    private int end = HEADER;
    private final Map<String, Integer> symbols = new HashMap<String, Integer>();

    Encoder number(long value) {
        reserve(10);
        long rest = (value << 1) ^ (value >> 63);
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            data[end++] = (byte) (rest | 0x80);
        }
        data[end++] = (byte) rest;
        return this;
    }

    Encoder bytes(byte[] value) {
        number(value.length);
        append(value, 0, value.length);
        return this;
    }

    /** Null is sent as "". The final NUL lets the host use the text where it lies. */
    Encoder text(String value) {
        if (value == null || value.isEmpty()) {
            return number(0);
        }
        bytes(value.replace('\0', '\ufffd').getBytes(StandardCharsets.UTF_8));
        return number(0);
    }

    /** A text that tends to repeat: its number, followed by the text itself the first time. */
    Encoder symbol(String value) {
        Integer known = symbols.get(value);
        if (known != null) {
            return number(known);
        }
        number(symbols.size());
        symbols.put(value, symbols.size());
        return text(value);
    }

    Encoder box(Box box) {
        return number(box.left).number(box.top).number(box.right).number(box.bottom);
    }

    void append(Encoder other) {
        append(other.data, HEADER, other.end - HEADER);
    }

    /** Both checksums are native code, which matters in a VM that has only just started. */
    long hash() {
        CRC32 crc = new CRC32();
        Adler32 adler = new Adler32();
        crc.update(data, HEADER, end - HEADER);
        adler.update(data, HEADER, end - HEADER);
        return crc.getValue() << 32 | adler.getValue();
    }

    /**
     * One write, since a frame in two can wait 40 ms on a delayed TCP acknowledgement. No flush: a
     * LocalSocket has no buffer, and on API 28 its flush sleeps 10 ms at a time.
     */
    void send(OutputStream out) throws IOException {
        ByteBuffer.wrap(data).putInt(end - HEADER);
        out.write(data, 0, end);
    }

    private void append(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, data, end, length);
        end += length;
    }

    private void reserve(int more) {
        if (end + more > data.length) {
            data = Arrays.copyOf(data, Math.max(end + more, data.length * 2));
        }
    }
}

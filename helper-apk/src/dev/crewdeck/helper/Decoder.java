package dev.crewdeck.helper;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Reads a frame of the protocol in crewdeck-helper(5). A malformed one throws, unchecked. */
final class Decoder {
    private static final int MAX_FRAME = 1 << 20;

    private final ByteBuffer data;

    /** Wait for the next frame. */
    Decoder(DataInputStream in) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > MAX_FRAME) {
            throw new IOException("a request of " + length + " bytes");
        }
        byte[] body = new byte[length];
        in.readFully(body);
        data = ByteBuffer.wrap(body);
    }

    long wide() {
        long value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            byte next = data.get();
            value |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return (value >>> 1) ^ -(value & 1);
            }
        }
        throw new IllegalArgumentException("a number of over 64 bits");
    }

    int number() {
        return Math.toIntExact(wide());
    }

    String text() {
        int length = number();
        if (length == 0) {
            return "";
        }
        String value = new String(data.array(), data.position(), length, StandardCharsets.UTF_8);
        data.position(data.position() + length + 1);
        return value;
    }
}

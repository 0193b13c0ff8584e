package crewdeck.sim.adbd;

import crewdeck.sim.shell.Frame;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A message between the adb server and adbd. */
record Packet(int command, int arg0, int arg1, byte[] data) {
    static final int CNXN = 0x4e584e43;
    static final int AUTH = 0x48545541;
    static final int OPEN = 0x4e45504f;
    static final int OKAY = 0x59414b4f;
    static final int WRTE = 0x45545257;
    static final int CLSE = 0x45534c43;

    /** The first version that needs no checksums. */
    static final int VERSION = 0x01000001;
    static final int MAX_PAYLOAD = 1 << 20;

    private static final int HEADER = 24;

    Packet(int command, int arg0, int arg1) {
        this(command, arg0, arg1, new byte[0]);
    }

    Packet(int command, int arg0, int arg1, String text) {
        this(command, arg0, arg1, text.getBytes(StandardCharsets.UTF_8));
    }

    static Packet read(InputStream in) throws IOException {
        ByteBuffer header = Frame.readExactly(in, HEADER);
        int length = header.getInt(12);
        if (header.getInt(20) != ~header.getInt(0) || length > MAX_PAYLOAD) {
            throw new IOException("not an adb packet");
        }
        return new Packet(header.getInt(0), header.getInt(4), header.getInt(8),
                Frame.readExactly(in, length).array());
    }

    byte[] bytes() {
        ByteBuffer bytes = Frame.littleEndian(HEADER + data.length);
        bytes.putInt(command).putInt(arg0).putInt(arg1).putInt(data.length);
        return bytes.putInt(0).putInt(~command).put(data).array();
    }

    /** The data without the NUL that may end it. */
    String text() {
        int length = data.length > 0 && data[data.length - 1] == 0 ? data.length - 1 : data.length;
        return new String(data, 0, length, StandardCharsets.UTF_8);
    }
}

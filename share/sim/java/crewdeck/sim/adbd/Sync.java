package crewdeck.sim.adbd;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Trees;
import crewdeck.sim.shell.Frame;
import crewdeck.sim.shell.RemoteCall;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** adb's file transfer service. */
final class Sync {
    private record Stat(int errno, int mode, long size, long modified) {}

    private static final int MAX_PATH = 1024;
    private static final int MAX_DATA = 64 * 1024;
    private static final int STAT2_SIZE = 72;
    private static final int ENOENT = 2;
    private static final int EACCES = 13;
    private static final List<String> WRITABLE = List.of("data", "storage", "dev", "mnt");

    private final Phone phone;
    private final Call.Caller caller;
    private final Connection client;

    Sync(Phone phone, Call.Caller caller, Connection client) {
        this.phone = phone;
        this.caller = caller;
        this.client = client;
    }

    void serve() throws IOException {
        String problem = null;
        while (problem == null) {
            String id = text(4);
            int length = number();
            if (id.equals("QUIT")) {
                return;
            }
            problem = length > MAX_PATH ? "path too long" : answer(id, text(length));
        }
        byte[] message = problem.getBytes(StandardCharsets.UTF_8);
        send(reply("FAIL", 4 + message.length).putInt(message.length).put(message));
    }

    /** What went wrong, which ends the service, or null. */
    private String answer(String id, String name) throws IOException {
        switch (id) {
            case "STAT":
                send(put(reply(id, 12), stat(name)));
                return null;
            case "STA2":
            case "LST2":
                send(stat2(id, stat(name)));
                return null;
            case "LIST":
                list(name);
                return null;
            case "SEND":
                return receive(name);
            case "RECV":
                return transmit(name);
            default:
                byte[] bytes = id.getBytes(StandardCharsets.UTF_8);
                return String.format("unknown command %08x",
                        Integer.reverseBytes(ByteBuffer.wrap(bytes).getInt()));
        }
    }

    private Stat stat(String name) {
        try {
            Path path = phone.storage.path(caller, name);
            return new Stat(0, (Integer) Files.getAttribute(path, "unix:mode"), Files.size(path),
                    Files.getLastModifiedTime(path).to(TimeUnit.SECONDS));
        } catch (IOException e) {
            return new Stat(e instanceof AccessDeniedException ? EACCES : ENOENT, 0, 0, 0);
        }
    }

    private static ByteBuffer put(ByteBuffer reply, Stat stat) {
        return reply.putInt(stat.mode).putInt((int) stat.size).putInt((int) stat.modified);
    }

    private ByteBuffer stat2(String id, Stat stat) {
        ByteBuffer reply = reply(id, STAT2_SIZE - 4).putInt(stat.errno).putLong(1).putLong(1);
        reply.putInt(stat.mode).putInt(1).putInt(caller.uid()).putInt(caller.uid());
        return reply.putLong(stat.size)
                .putLong(stat.modified)
                .putLong(stat.modified)
                .putLong(stat.modified);
    }

    private void list(String name) throws IOException {
        if (stat(name).errno == 0) {
            for (Path entry : Trees.list(phone.storage.path(caller, name))) {
                byte[] bytes = entry.getFileName().toString().getBytes(StandardCharsets.UTF_8);
                Stat stat = stat(name + "/" + entry.getFileName());
                send(put(reply("DENT", 16 + bytes.length), stat).putInt(bytes.length).put(bytes));
            }
        }
        send(reply("DONE", 16));
    }

    private String receive(String nameAndMode) throws IOException {
        int comma = nameAndMode.lastIndexOf(',');
        if (comma < 0) {
            return "missing , in ID_SEND_V1";
        }
        ByteArrayOutputStream contents = new ByteArrayOutputStream();
        for (String id; !(id = text(4)).equals("DONE");) {
            int length = number();
            if (!id.equals("DATA") || length > MAX_DATA) {
                return id.equals("DATA") ? "oversize data message" : "invalid data message";
            }
            contents.write(Frame.readExactly(client.in(), length).array());
        }
        FileTime modified = FileTime.from(number(), TimeUnit.SECONDS);
        if (phone.faults.strikes("disk-full")) {
            return "write failed: No space left on device";
        }
        try {
            Path path = create(nameAndMode.substring(0, comma), contents.toByteArray());
            // adbd gives the group and others what the owner has.
            int owner = Integer.decode(nameAndMode.substring(comma + 1)) >> 6 & 7;
            Files.setAttribute(path, "unix:mode", owner * 0111);
            Files.setLastModifiedTime(path, modified);
        } catch (IOException e) {
            return "couldn't create file: " + RemoteCall.reason(e);
        }
        send(reply("OKAY", 4));
        return null;
    }

    private Path create(String name, byte[] contents) throws IOException {
        Path path = phone.storage.path(caller, name);
        if (Files.isDirectory(path)) {
            throw new FileSystemException(name, null, "Is a directory");
        }
        if (!WRITABLE.contains(phone.storage.root().relativize(path).getName(0).toString())) {
            throw new FileSystemException(name, null, "Read-only file system");
        }
        Files.createDirectories(path.getParent());
        Files.deleteIfExists(path);
        return Files.write(path, contents);
    }

    private String transmit(String name) throws IOException {
        try (InputStream file = Files.newInputStream(phone.storage.path(caller, name))) {
            for (byte[] chunk; (chunk = file.readNBytes(MAX_DATA)).length > 0;) {
                send(reply("DATA", 4 + chunk.length).putInt(chunk.length).put(chunk));
            }
        } catch (IOException e) {
            return "open failed: " + RemoteCall.reason(e);
        }
        send(reply("DONE", 4));
        return null;
    }

    private static ByteBuffer reply(String id, int size) {
        return Frame.littleEndian(4 + size).put(id.getBytes(StandardCharsets.UTF_8));
    }

    private void send(ByteBuffer reply) throws IOException {
        client.out().write(reply.array());
    }

    private int number() throws IOException {
        return Frame.readExactly(client.in(), 4).getInt();
    }

    private String text(int length) throws IOException {
        return new String(Frame.readExactly(client.in(), length).array(), StandardCharsets.UTF_8);
    }
}

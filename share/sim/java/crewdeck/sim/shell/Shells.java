package crewdeck.sim.shell;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Shell;
import crewdeck.sim.phone.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The shells of one run of adbd. Each user's sandbox starts when it is first needed. */
public final class Shells implements Shell {
    private final Phone phone;
    private final Toolchain tools;
    private final Path folder;
    private final Map<Integer, Sandbox> sandboxes = new HashMap<>();
    private boolean closed;

    public Shells(Phone phone, Toolchain tools, Path folder) {
        this.phone = phone;
        this.tools = tools;
        this.folder = folder;
    }

    /** Start the user's sandbox now. */
    public void prepare(int uid) throws IOException {
        sandbox(uid);
    }

    /** adb's "shell,v2:", whose frames pass through untouched. */
    public void serveFramed(Connection client, int uid, boolean terminal, String command)
            throws IOException {
        Link.join(client, sandbox(uid).open(terminal ? "pty" : "split", "/", command));
    }

    /** adb's "exec:" and its first "shell:", which are plain bytes without a status. */
    public void servePlain(Connection client, int uid, boolean terminal, String command)
            throws IOException {
        try (Link shell = sandbox(uid).open(terminal ? "pty" : "merged", "/", command)) {
            Closeable hangUp = shell;
            Threads.start(() -> {
                client.in().transferTo(Frame.stream(shell.out(), Frame.STDIN));
                hangUp.close();
            });
            unframe(shell.in(), client.out(), client.out());
        }
    }

    @Override
    public int run(int uid, String directory, String command, Call call) throws IOException {
        try (Link shell = sandbox(uid).open("split", directory, command)) {
            Threads.start(() -> {
                call.in.transferTo(Frame.stream(shell.out(), Frame.STDIN));
                new Frame(Frame.CLOSE_STDIN).write(shell.out());
            });
            return unframe(shell.in(), call.out, call.err);
        }
    }

    private static int unframe(InputStream frames, OutputStream out, OutputStream err)
            throws IOException {
        while (true) {
            Frame frame = Frame.read(frames);
            if (frame.kind() == Frame.EXIT) {
                return frame.data()[0] & 0xff;
            }
            OutputStream stream = frame.kind() == Frame.STDOUT ? out : err;
            stream.write(frame.data());
            stream.flush();
        }
    }

    @Override
    public synchronized List<Process> processes() {
        return sandboxes.values().stream().flatMap(box -> box.processes().stream()).toList();
    }

    /** End every shell, and all that they started. */
    public synchronized void close() throws IOException {
        closed = true;
        for (Sandbox sandbox : sandboxes.values()) {
            sandbox.close();
        }
        sandboxes.clear();
    }

    private synchronized Sandbox sandbox(int uid) throws IOException {
        if (closed) {
            throw new IOException("adbd has stopped");
        }
        if (!sandboxes.containsKey(uid)) {
            Connection.Handler onCommand = link -> new RemoteCall(link, uid).run(phone::run);
            sandboxes.put(
                    uid, new Sandbox(phone, tools, uid, folder.resolve("u" + uid), onCommand));
        }
        return sandboxes.get(uid);
    }
}

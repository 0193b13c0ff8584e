package crewdeck.sim.shell;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Command;
import crewdeck.sim.phone.Connection;
import crewdeck.sim.phone.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;

/** A command that a real process has asked for: the other end of share/sim/guest/remote.c. */
public final class RemoteCall {
    public final Call call;
    /** Completes if the process asks to be stopped in good order. */
    public final CompletableFuture<Void> terminated = new CompletableFuture<>();

    private final Connection link;
    private final BlockingQueue<byte[]> input = new LinkedBlockingQueue<>();

    public RemoteCall(Connection link, int uid) throws IOException {
        this.link = link;
        List<String> strings = Frame.read(link.in()).strings();
        int end = 3 + Integer.parseInt(strings.get(2));
        Map<String, String> environment = new HashMap<>();
        for (String entry : strings.subList(end, strings.size())) {
            String[] pair = entry.split("=", 2);
            environment.put(pair[0], pair[pair.length - 1]);
        }
        Call.Caller caller =
                new Call.Caller(uid, Integer.parseInt(strings.get(0)), strings.get(1), environment);
        InputStream in = new ChunkedInput(() -> {
            new Frame(Frame.WANT_STDIN).write(link.out());
            return input.take();
        });
        call = new Call(strings.subList(3, end), caller, in, Frame.stream(link.out(), Frame.STDOUT),
                Frame.stream(link.out(), Frame.STDERR));
    }

    /** Run it to its end, or interrupt it when the process goes away. */
    public void run(Command command) throws IOException {
        Future<?> running = Threads.start(() -> {
            try (link) {
                Frame.exit(finish(command, call)).write(link.out());
            }
        });
        try {
            while (true) {
                Frame frame = Frame.read(link.in());
                if (frame.kind() == Frame.TERMINATE) {
                    terminated.complete(null);
                } else {
                    input.add(frame.data());
                }
            }
        } finally {
            running.cancel(true);
        }
    }

    /** Run a command and flush it. A file error that it lets through is printed as toybox would. */
    public static int finish(Command command, Call call) throws InterruptedException {
        try {
            return command.run(call);
        } catch (IOException e) {
            return call.fail(1, call.words().get(0) + ": " + e.getMessage() + ": " + reason(e));
        } finally {
            call.out.flush();
            call.err.flush();
        }
    }

    /** The text of the errno behind a file error. */
    public static String reason(IOException e) {
        if (e instanceof AccessDeniedException) {
            return "Permission denied";
        }
        if (e instanceof NoSuchFileException) {
            return "No such file or directory";
        }
        if (e instanceof FileSystemException failure && failure.getReason() != null) {
            return failure.getReason();
        }
        return "I/O error";
    }
}

package crewdeck.sim.conditions;

import crewdeck.sim.conditions.Shaping.Shape;
import crewdeck.sim.phone.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;

/** One TCP connection of an app, carried over one link. */
final class Wire {
    private static final int PACKET = 1460;
    private static final int BURST = 16 * 1024;
    /** What a lost packet costs: Linux's shortest retransmission timeout. */
    private static final int RESEND_MS = 200;

    final Network.Link link;
    private final Socket app;
    private final Socket host;

    Wire(Network.Link link, Socket app, Socket host) {
        this.link = link;
        this.app = app;
        this.host = host;
    }

    /** Carry bytes both ways until both ends have finished. `shapes` takes true for outgoing. */
    void carry(Function<Boolean, Shape> shapes) throws InterruptedException {
        Future<?> outgoing = Threads.start(() -> pump(app, host, true, shapes));
        pump(host, app, false, shapes);
        try {
            outgoing.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Reset both ends; what was still on its way is lost. */
    void cut() {
        for (Socket socket : new Socket[] {app, host}) {
            Threads.run(() -> {
                socket.setSoLinger(true, 0);
                socket.close();
            });
        }
    }

    private void pump(Socket from, Socket to, boolean outgoing, Function<Boolean, Shape> shapes)
            throws InterruptedException {
        byte[] bytes = new byte[BURST];
        Random losses = new Random(1);
        try {
            InputStream in = from.getInputStream();
            boolean queued = false;
            for (int count; (count = in.read(bytes)) > 0; queued = in.available() > 0) {
                Shape shape = shapes.apply(outgoing);
                // Bytes that were already waiting have served their delay behind the ones before.
                double ms = queued ? 0 : shape.delayMs();
                if (shape.bitsPerSecond() > 0) {
                    ms += count * 8000.0 / shape.bitsPerSecond();
                }
                for (int sent = 0; sent < count; sent += PACKET) {
                    ms += losses.nextDouble() * 100 < shape.lossPercent() ? RESEND_MS : 0;
                }
                if (ms >= 1) {
                    Thread.sleep((long) ms);
                }
                to.getOutputStream().write(bytes, 0, count);
            }
            to.shutdownOutput();
        } catch (IOException e) {
            cut();
        }
    }
}

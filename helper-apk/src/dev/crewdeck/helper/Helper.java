package dev.crewdeck.helper;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Answers the requests of crewdeck-helper(5), for several clients at once. */
public final class Helper {
    private static final int VERSION = 1;
    private static final int STATUS = 1, RELEASE = 2, RUN = 3, SHOT = 4, CLIPBOARD = 5;
    private static final int OK = 0, FAILED = 1, REFUSED = 2, ENDING = 3;
    private static final int LOOK_NOT = 0, LOOK_NOW = 1;
    private static final int DARKEST = 0xf8f8f8;

    private final Platform platform;
    private final String build;
    private final long idleMs;
    private final Screen screen;
    private final Object injecting = new Object();
    private final long startedAt = Clock.now();
    private long idleSince = startedAt, requests;
    private int clients;
    private boolean connected, ending, ended;

    /** A request from another `build` of the host's tools makes the helper end. */
    public Helper(Platform platform, String build, long idleMs) {
        this.platform = platform;
        this.build = build;
        this.idleMs = idleMs;
        screen = new Screen(platform);
    }

    /** Throws on an Android whose screen it cannot read, so that the host falls back. */
    public synchronized void start() throws Platform.BusyException {
        platform.connect(screen);
        connected = true;
        screen.walk(0);
        idleSince = Clock.now();
    }

    /** Serve one client until it leaves or the helper ends. `out` must not be buffered. */
    public void serve(InputStream in, OutputStream out) {
        countClient(1);
        try {
            DataInputStream frames = new DataInputStream(new BufferedInputStream(in, 512));
            do {
                answer(new Decoder(frames)).send(out);
            } while (!isEnding());
        } catch (IOException e) {
            // The client has left.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            countClient(-1);
            if (isEnding()) {
                stop();
            }
        }
    }

    /** Wait until the helper is released, or has had no client for its idle time. */
    public synchronized void awaitEnd() {
        try {
            while (!ended && (clients > 0 || Clock.now() - idleSince < idleMs)) {
                wait(clients > 0 ? idleMs : Math.max(1, idleSince + idleMs - Clock.now()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        stop();
    }

    public synchronized void stop() {
        release();
        ended = true;
        notifyAll();
    }

    private synchronized void release() {
        ending = true;
        if (connected) {
            connected = false;
            platform.release();
        }
    }

    private synchronized boolean isEnding() {
        return ending;
    }

    private synchronized void countClient(int change) {
        clients += change;
        idleSince = Clock.now();
    }

    private synchronized boolean admit(Decoder request) {
        requests++;
        if (request.number() != VERSION || !request.text().equals(build)) {
            release();
        }
        return !ending;
    }

    private Encoder answer(Decoder request) throws InterruptedException {
        try {
            if (!admit(request)) {
                return new Encoder().number(ENDING).text("the helper is ending");
            }
            Encoder reply = new Encoder().number(OK);
            dispatch(request, reply);
            return reply;
        } catch (Input.RefusedException e) {
            return new Encoder().number(REFUSED).text(e.getMessage());
        } catch (RuntimeException | LinkageError e) {
            return new Encoder().number(FAILED).text(e.toString());
        }
    }

    private void dispatch(Decoder request, Encoder reply)
            throws Input.RefusedException, InterruptedException {
        int operation = request.number();
        switch (operation) {
            case STATUS:
                status(reply);
                break;
            case RELEASE:
                release();
                break;
            case RUN:
                run(request, reply);
                break;
            case SHOT:
                shoot(request, reply);
                break;
            case CLIPBOARD:
                clipboard(request, reply);
                break;
            default:
                throw new IllegalArgumentException("unknown operation " + operation);
        }
    }

    private synchronized void status(Encoder reply) {
        reply.number(Clock.now() - startedAt).number(idleMs).number(requests);
    }

    /** Send input, then look at the screen. Either half may be left out. */
    private void run(Decoder request, Encoder reply)
            throws Input.RefusedException, InterruptedException {
        int look = request.number(), options = request.number();
        long before = request.wide();
        int firstMs = request.number(), quietMs = request.number(), capMs = request.number();
        Input input = new Input(platform, screen, request);
        try {
            if (!input.isEmpty()) {
                synchronized (injecting) {
                    input.send();
                }
            }
            if (look == LOOK_NOT) {
                return;
            }
            Snapshot snapshot = look == LOOK_NOW
                    ? screen.read(options)
                    : screen.settle(options, before, firstMs, quietMs, capMs);
            reply.number(snapshot.flags).number(snapshot.hash).number(platform.wallClock());
            reply.append(snapshot.body);
            screen.addToasts(reply);
        } finally {
            input.restoreClipboard();
        }
    }

    private void shoot(Decoder request, Encoder reply) throws Input.RefusedException {
        int maxEdge = request.number(), jpegQuality = request.number();
        Display display = platform.display();
        int edge = Math.max(display.width, display.height);
        double scale = maxEdge > 0 && maxEdge < edge ? (double) maxEdge / edge : 1;
        int width = (int) Math.max(1, Math.round(display.width * scale));
        int height = (int) Math.max(1, Math.round(display.height * scale));
        Picture picture = platform.screenshot(width, height);
        if (picture == null) {
            throw new Input.RefusedException("Android gave no screenshot");
        }
        reply.number(display.width).number(display.height).number(width).number(height);
        reply.number(isBlack(picture.pixels()) ? 1 : 0);
        reply.bytes(jpegQuality > 0 ? picture.jpeg(jpegQuality) : picture.png());
    }

    private static boolean isBlack(int[] pixels) {
        for (int pixel : pixels) {
            if ((pixel & DARKEST) != 0) {
                return false;
            }
        }
        return true;
    }

    private void clipboard(Decoder request, Encoder reply) {
        if (request.number() != 0) {
            String text = request.text();
            platform.setClipboard(text.isEmpty() ? null : text);
        }
        reply.text(platform.clipboard());
    }
}

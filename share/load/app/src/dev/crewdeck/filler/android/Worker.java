package dev.crewdeck.filler.android;

import android.os.MemoryFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * Worker MEGABYTES PERCENT holds that much memory and burns that share of every core, until it is
 * killed. It runs under app_process, since Android would freeze or kill an app that did this.
 */
public final class Worker implements Runnable {
    private static final int MEGABYTE = 1 << 20;
    private static final int PIECE_MB = 8;
    private static final long PERIOD_NS = 100000000;
    private static final List<MemoryFile> BALLAST = new ArrayList<>();

    private final long busyNs;

    private Worker(int percent) {
        busyNs = PERIOD_NS / 100 * percent;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        hold(Integer.parseInt(arguments[0]));
        for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
            new Thread(new Worker(Integer.parseInt(arguments[1]))).start();
        }
        System.out.println("ready");
        System.out.flush();
        Thread.sleep(Long.MAX_VALUE);
    }

    /** Outside the Java heap, which has a limit, and random, or zram would compress it away. */
    private static void hold(int megabytes) throws IOException {
        byte[] noise = new byte[MEGABYTE];
        new Random().nextBytes(noise);
        for (int held = 0; held < megabytes; held++) {
            if (held % PIECE_MB == 0) {
                BALLAST.add(new MemoryFile("ballast", PIECE_MB * MEGABYTE));
            }
            BALLAST.get(held / PIECE_MB).writeBytes(noise, 0, held % PIECE_MB * MEGABYTE, MEGABYTE);
        }
    }

    @Override
    public void run() {
        while (true) {
            long start = System.nanoTime();
            long spent = 0;
            while (spent < busyNs) {
                spent = System.nanoTime() - start;
            }
            LockSupport.parkNanos(PERIOD_NS - spent);
        }
    }
}

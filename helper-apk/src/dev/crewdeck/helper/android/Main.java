package dev.crewdeck.helper.android;

import android.net.LocalServerSocket;
import android.net.LocalSocket;
import android.os.IBinder;
import android.os.Looper;
import android.os.Process;
import android.os.RemoteException;
import android.os.SystemClock;
import android.system.ErrnoException;
import android.system.Os;
import dev.crewdeck.helper.Helper;
import dev.crewdeck.helper.Platform;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Run by app_process with the arguments BUILD and IDLE_MS. It prints one line: "ready", "busy:
 * CAUSE" or "failed: CAUSE".
 */
public final class Main {
    private static final String SOCKET = "crewdeck-helper";
    private static final int ROOT_UID = 0, SHELL_UID = 2000;
    private static final long TAKE_OVER_MS = 2000;

    private Main() {}

    @SuppressWarnings("deprecation") // both calls are meant for processes that are not apps
    public static void main(final String[] args) throws ErrnoException, RemoteException {
        // The default handler would report us to the activity manager as a crashed app.
        Thread.setDefaultUncaughtExceptionHandler(new Thread.UncaughtExceptionHandler() {
            @Override
            public void uncaughtException(Thread thread, Throwable cause) {
                cause.printStackTrace();
                quit("failed: " + cause, 4);
            }
        });
        if (Os.getuid() == ROOT_UID) {
            Os.setuid(SHELL_UID); // the clipboard serves the shell's package, which root is not
        }
        Looper.prepareMainLooper();
        Hidden.whenFrameworkDies(new IBinder.DeathRecipient() {
            @Override
            public void binderDied() {
                Process.killProcess(Process.myPid());
            }
        });
        final Helper helper = new Helper(new AndroidPlatform(), args[0], Long.parseLong(args[1]));
        new Thread("crewdeck-start") {
            @Override
            public void run() {
                runToEnd(helper);
            }
        }.start();
        Looper.loop();
    }

    private static void runToEnd(final Helper helper) {
        try {
            final LocalServerSocket server = listen();
            helper.start();
            new Thread("crewdeck-accept") {
                @Override
                public void run() {
                    acceptClients(server, helper);
                }
            }.start();
        } catch (Platform.BusyException e) {
            quit("busy: " + e.getMessage(), 5);
        } catch (IOException e) {
            quit("failed: " + e, 4);
        }
        System.out.println("ready");
        System.out.flush();
        helper.awaitEnd();
        Process.killProcess(Process.myPid());
    }

    /** A helper that has just been told to end may hold the name a moment longer. */
    private static LocalServerSocket listen() throws IOException {
        long giveUp = SystemClock.uptimeMillis() + TAKE_OVER_MS;
        for (;;) {
            try {
                return new LocalServerSocket(SOCKET);
            } catch (IOException e) {
                if (SystemClock.uptimeMillis() > giveUp) {
                    throw e;
                }
                SystemClock.sleep(20);
            }
        }
    }

    private static void acceptClients(LocalServerSocket server, final Helper helper) {
        // Android keeps an accessibility client for each thread that ever read a node.
        Executor threads = Executors.newCachedThreadPool();
        try {
            for (;;) {
                final LocalSocket client = server.accept();
                threads.execute(new Runnable() {
                    @Override
                    public void run() {
                        serve(client, helper);
                    }
                });
            }
        } catch (IOException e) {
            helper.stop();
        }
    }

    private static void serve(LocalSocket client, Helper helper) {
        try (LocalSocket socket = client) {
            // After `adb root`, SELinux lets any app connect; only adbd and the shell are served.
            int uid = socket.getPeerCredentials().getUid();
            if (uid == ROOT_UID || uid == SHELL_UID) {
                helper.serve(socket.getInputStream(), socket.getOutputStream());
            }
        } catch (IOException e) {
            // The client has left.
        }
    }

    private static void quit(String line, int status) {
        System.out.println(line.replace('\n', ' '));
        System.out.flush();
        System.exit(status);
    }
}

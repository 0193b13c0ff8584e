package crewdeck.sim.system;

import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Service;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.LinkedBlockingDeque;

/** The log buffers. */
public final class Log extends Service {
    public enum Buffer { MAIN, SYSTEM, CRASH, EVENTS, RADIO, KERNEL }

    /** The level is one of VDIWEF. A message may hold several lines. */
    public record Entry(long number, long time, Buffer buffer, char level, int pid, String tag,
            String message) implements Serializable {}

    private static final class Ring implements Serializable {
        private static final long serialVersionUID = 1;

        // A deque that a snapshot can read while it is being written to.
        final Deque<Entry> entries = new LinkedBlockingDeque<>();
        long written;
    }

    private static final int CAPACITY = 20_000;

    private final Ring ring = phone.inMemory(Ring.class, Ring::new);

    public Log(Phone phone) {
        super(phone);
    }

    public synchronized void write(Buffer buffer, char level, int pid, String tag, String message) {
        if (ring.entries.size() == CAPACITY) {
            ring.entries.removeFirst();
        }
        ring.entries.add(new Entry(
                ++ring.written, System.currentTimeMillis(), buffer, level, pid, tag, message));
        notifyAll();
    }

    /** Write as system_server. */
    public void system(char level, String tag, String message) {
        write(Buffer.SYSTEM, level, Processes.SYSTEM_SERVER_PID, tag, message);
    }

    /** The entries whose number is above this one, oldest first. */
    synchronized List<Entry> after(long number) {
        List<Entry> newer = new ArrayList<>();
        for (Iterator<Entry> back = ring.entries.descendingIterator(); back.hasNext();) {
            Entry entry = back.next();
            if (entry.number() <= number) {
                break;
            }
            newer.add(entry);
        }
        Collections.reverse(newer);
        return newer;
    }

    /** The same, once there are some. */
    synchronized List<Entry> awaitAfter(long number) throws InterruptedException {
        while (ring.entries.isEmpty() || ring.entries.getLast().number() <= number) {
            wait();
        }
        return after(number);
    }

    synchronized void clear(Set<Buffer> buffers) {
        ring.entries.removeIf(entry -> buffers.contains(entry.buffer()));
    }
}

package crewdeck.sim.phone;

import java.io.Serializable;
import java.util.concurrent.ConcurrentHashMap;

/** All that services have asked to keep. A snapshot holds both parts, a reboot only the disk. */
public record State(ConcurrentHashMap<Class<?>, Serializable> disk,
        ConcurrentHashMap<Class<?>, Serializable> memory) implements Serializable {
    public State() {
        this(new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
    }

    public State afterPowerCycle() {
        return new State(disk, new ConcurrentHashMap<>());
    }
}

package crewdeck.sim.phone;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The faults that have been injected into a machine. Whoever can suffer one asks for it by kind.
 */
public final class Faults {
    public static final int ALWAYS = Integer.MAX_VALUE;

    /** It strikes subjects in which the pattern is found, `times` times; `value` is its detail. */
    public record Fault(String kind, Pattern pattern, String value, int times) {}

    private final List<Fault> armed = new ArrayList<>();
    private final Faults shared;

    /** `shared` are those that strike every machine, or null. */
    public Faults(Faults shared) {
        this.shared = shared;
    }

    public synchronized void add(Fault fault) {
        armed.add(fault);
    }

    /** Remove the faults of one kind, or all for null. */
    public synchronized void clear(String kind) {
        armed.removeIf(fault -> kind == null || fault.kind().equals(kind));
    }

    /** The fault that strikes this subject now, if any. Each strike is counted off. */
    public synchronized Optional<Fault> take(String kind, String subject) {
        for (int i = 0; i < armed.size(); i++) {
            Fault fault = armed.get(i);
            if (!fault.kind().equals(kind) || !fault.pattern().matcher(subject).find()) {
                continue;
            }
            if (fault.times() == 1) {
                armed.remove(i);
            } else if (fault.times() != ALWAYS) {
                armed.set(i, new Fault(kind, fault.pattern(), fault.value(), fault.times() - 1));
            }
            return Optional.of(fault);
        }
        return shared == null ? Optional.empty() : shared.take(kind, subject);
    }

    /** Wait for as long as a "slow" fault says, if one strikes. */
    public void delay(String subject) throws InterruptedException {
        Optional<Fault> slow = take("slow", subject);
        if (slow.isPresent()) {
            Thread.sleep(Long.parseLong(slow.get().value()));
        }
    }

    public boolean strikes(String kind, String subject) {
        return take(kind, subject).isPresent();
    }

    public boolean strikes(String kind) {
        return strikes(kind, "");
    }
}

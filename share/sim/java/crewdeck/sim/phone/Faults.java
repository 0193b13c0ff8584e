package crewdeck.sim.phone;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** The faults injected into a machine. Whatever can suffer one asks for it by kind. */
public final class Faults {
    public static final int ALWAYS = Integer.MAX_VALUE;

    /** It concerns subjects in which the pattern is found, and `strikes` decides each time. */
    public record Fault(String kind, Pattern pattern, String value, BooleanSupplier strikes) {}

    private final List<Fault> armed = new ArrayList<>();
    private final Faults shared;

    /** `shared` are those that strike every machine, or null. */
    public Faults(Faults shared) {
        this.shared = shared;
    }

    /** A fault that strikes the next so many subjects. */
    public synchronized void add(String kind, String pattern, String value, int times) {
        int[] left = {times};
        armed.add(new Fault(
                kind, Pattern.compile(pattern), value, () -> left[0] > 0 && left[0]-- > 0));
    }

    /** A fault that strikes this share of subjects; which ones depends only on `random`. */
    public synchronized void add(
            String kind, String pattern, String value, double share, Random random) {
        armed.add(new Fault(
                kind, Pattern.compile(pattern), value, () -> random.nextDouble() < share));
    }

    /** Remove the faults of one kind, or all for null. */
    public synchronized void clear(String kind) {
        armed.removeIf(fault -> kind == null || fault.kind().equals(kind));
    }

    /** The fault that strikes this subject now, if any. */
    public synchronized Optional<Fault> take(String kind, String subject) {
        for (Fault fault : armed) {
            if (fault.kind.equals(kind) && fault.pattern.matcher(subject).find()
                    && fault.strikes.getAsBoolean()) {
                return Optional.of(fault);
            }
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

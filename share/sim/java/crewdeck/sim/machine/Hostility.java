package crewdeck.sim.machine;

import crewdeck.sim.phone.Faults;
import java.util.List;
import java.util.Random;

/** Hostile mode: what goes wrong with real phones, at random and far more often. */
final class Hostility {
    private record Mishap(double share, String kind, String pattern, String value) {}

    private static final String ADB = "^adb ";
    private static final List<Mishap> MISHAPS = List.of(new Mishap(0.3, "split", ADB, ""),
            new Mishap(0.1, "slow", "^(adb|console) ", "25"), new Mishap(0.01, "slow", ADB, "300"),
            new Mishap(0.02, "drop", ADB, ""), new Mishap(0.01, "refuse", ADB, ""),
            new Mishap(0.01, "truncate", "^(adb|console) ", "0"),
            new Mishap(0.01, "truncate", ADB, "40"), new Mishap(0.01, "no-service", "", ""),
            new Mishap(0.5, "boot-slow", "", "700"), new Mishap(0.1, "no-root", "", ""),
            new Mishap(0.1, "disk-full", "", ""), new Mishap(0.02, "helper-dies", "", ""),
            new Mishap(0.005, "lever", ADB, "restart-adbd"),
            new Mishap(0.01, "lever", ADB, "kill-helper"),
            new Mishap(0.005, "lever", ADB, "kill-helper;automation hold"),
            new Mishap(0.2, "lever", ADB, "automation free"));

    private Hostility() {}

    /** Each mishap draws from a stream of its own, so one's timing does not shift another's. */
    static void begin(Faults faults, long seed) {
        Random seeds = new Random(seed);
        for (Mishap mishap : MISHAPS) {
            faults.add(mishap.kind, mishap.pattern, mishap.value, mishap.share,
                    new Random(seeds.nextLong()));
        }
    }
}

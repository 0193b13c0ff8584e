package crewdeck.sim.conditions;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.ConsoleCommand.Refusal;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.Settings;
import crewdeck.sim.system.Settings.Table;
import java.io.Serializable;

/** The battery, Doze and the battery saver. */
public final class Power extends Service {
    private static final class State implements Serializable {
        private static final long serialVersionUID = 1;

        int level = 100;
        boolean charger = true;
        /** The level that Android shows while `dumpsys battery unplug` hides the hardware. */
        Integer frozenLevel;
        boolean dozeEnabled;
        boolean idle;
    }

    private final State state = phone.inMemory(State.class, State::new);
    private final Settings settings = phone.service(Settings.class);

    public Power(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.console("power capacity", this::setLevel);
        registry.console("power ac", this::setCharger);
        registry.dumpsys("battery", this::battery);
        registry.dumpsys("deviceidle", this::deviceIdle);
        registry.cmd("battery", this::battery);
        registry.cmd("deviceidle", this::deviceIdle);
        registry.cmd("power", "set-mode", this::setSaver);
    }

    private boolean powered() {
        return state.charger && state.frozenLevel == null;
    }

    private synchronized String setLevel(String text) throws Refusal {
        if (!text.matches("\\d{1,2}|100")) {
            throw new Refusal("Usage: \"capacity <percentage>\"");
        }
        state.level = Integer.parseInt(text);
        return "";
    }

    private synchronized String setCharger(String text) throws Refusal {
        if (!text.matches("on|off")) {
            throw new Refusal("Usage: \"ac on\" or \"ac off\"");
        }
        state.charger = text.equals("on");
        endSaverIfPowered();
        return "";
    }

    private void endSaverIfPowered() {
        if (powered()) {
            settings.put(Table.GLOBAL, "low_power", "0");
        }
    }

    private synchronized int setSaver(Call call) {
        settings.put(Table.GLOBAL, "low_power",
                call.nextArgRequired().equals("1") && !powered() ? "1" : "0");
        return 0;
    }

    private synchronized int battery(Call call) {
        String verb = call.nextArg();
        if (verb == null) {
            call.say("Current Battery Service state:");
            if (state.frozenLevel != null) {
                call.say("  (UPDATES STOPPED -- use 'reset' to restart)");
            }
            return call.say("  AC powered: " + powered() + "\n  USB powered: false\n"
                    + "  Wireless powered: false\n  status: " + (powered() ? 2 : 3)
                    + "\n  health: 2\n  present: true\n  level: "
                    + (state.frozenLevel == null ? state.level : state.frozenLevel)
                    + "\n  scale: 100\n  voltage: 5000\n  temperature: 250\n  technology: Li-ion");
        }
        if (!verb.matches("unplug|reset")) {
            return call.say("Unknown command: " + verb);
        }
        state.frozenLevel = verb.equals("unplug") ? state.level : null;
        endSaverIfPowered();
        return 0;
    }

    /** Doze starts out disabled, as it does on images built without config_enableAutoPowerModes. */
    private synchronized int deviceIdle(Call call) {
        String words = String.join(" ", call.rest());
        if (words.matches("(en|dis)able( deep)?")) {
            state.dozeEnabled = words.startsWith("enable");
            state.idle &= state.dozeEnabled;
            return call.say("Deep idle mode " + call.nextArg() + "d");
        }
        if (words.matches("force-idle( deep)?")) {
            state.idle = state.dozeEnabled;
            return call.say(state.idle ? "Now forced in to deep idle mode"
                                       : "Unable to go deep idle; not enabled");
        }
        if (words.equals("unforce")) {
            state.idle = false;
            return call.say("Light state: ACTIVE, deep state: ACTIVE");
        }
        if (words.equals("get deep")) {
            return call.say(state.idle ? "IDLE" : "ACTIVE");
        }
        return call.say(words.equals("enabled deep") ? (state.dozeEnabled ? "1" : "0")
                                                     : "Unknown command: " + words);
    }
}

package crewdeck.sim.machine;

import crewdeck.sim.adbd.Adbd;
import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Faults;
import crewdeck.sim.phone.Hardware;
import crewdeck.sim.phone.Image;
import crewdeck.sim.phone.Threads;
import java.io.IOException;

/** simctl, with which tests reach behind the phones. */
final class Controls {
    private static final String USAGE =
            "usage: simctl SERIAL|all VERB [ARGUMENT...], or simctl plug [API]";

    private final Simulator simulator;

    Controls(Simulator simulator) {
        this.simulator = simulator;
    }

    int run(Call call) throws IOException, InterruptedException {
        try {
            if ("plug".equals(call.peekArg())) {
                call.nextArg();
                return plug(call);
            }
            if (call.rest().size() < 2) {
                return call.fail(2, USAGE);
            }
            String serial = call.nextArg();
            String verb = call.nextArg();
            Device device = serial.equals("all") ? null : find(serial);
            Faults faults = device == null ? simulator.faults : device.faults();
            if (verb.equals("fault")) {
                inject(faults, call);
            } else if (verb.equals("hostile")) {
                Hostility.begin(faults, Long.parseLong(call.nextArgRequired()));
            } else if (verb.equals("heal")) {
                heal(device, call.nextArg());
            } else if (device == null) {
                return call.fail(2, "simctl: only fault, hostile and heal take \"all\"");
            } else {
                return Levers.pull(device, verb, call);
            }
            return 0;
        } catch (IllegalArgumentException e) {
            return call.fail(2, "simctl: " + e.getMessage());
        }
    }

    private Device find(String serial) {
        return simulator.devices.stream()
                .filter(device -> device.serial().equals(serial))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no phone " + serial));
    }

    /** KIND [PATTERN] [--times N] [--value TEXT] */
    private static void inject(Faults faults, Call call) {
        String kind = call.nextArgRequired();
        String pattern = "";
        String value = "0";
        int times = Faults.ALWAYS;
        for (String word; (word = call.nextArg()) != null;) {
            if (word.equals("--times")) {
                times = Integer.parseInt(call.nextArgRequired());
            } else if (word.equals("--value")) {
                value = call.nextArgRequired();
            } else {
                pattern = word;
            }
        }
        if (times < 1 || kind.matches("slow|boot-slow|truncate") && !value.matches("\\d{1,9}")) {
            throw new IllegalArgumentException("--times and this kind's --value take a number");
        }
        faults.add(kind, pattern, value, times);
    }

    private void heal(Device only, String kind) {
        if (only != null) {
            only.faults().clear(kind);
            return;
        }
        simulator.faults.clear(kind);
        simulator.devices.forEach(device -> device.faults().clear(kind));
    }

    /** Attach a handset over TCP: a production build, with no console. */
    private int plug(Call call) throws IOException, InterruptedException {
        int api = call.peekArg() == null ? 34 : Integer.parseInt(call.nextArg());
        Image image = new Image(api, "google_apis_playstore", "arm64-v8a");
        simulator.tools.prepare();
        Device device = new Device(
                simulator, new Hardware(image, 1080, 2400, 420, 8192, 8), null, new Adbd(0));
        device.end.thenRunAsync(() -> Threads.run(device::close));
        try {
            device.start(null);
        } catch (IOException e) {
            device.close();
            return call.fail(1, "simctl: " + e.getMessage());
        }
        device.adbd.open(Emulator.adbServerPort(call.caller.environment()),
                "host:connect:" + device.serial());
        return call.say(device.serial());
    }
}

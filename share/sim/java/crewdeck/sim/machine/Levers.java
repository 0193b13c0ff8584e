package crewdeck.sim.machine;

import crewdeck.sim.adbd.Adbd;
import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Command;
import crewdeck.sim.phone.Shell;
import java.io.IOException;
import java.util.Locale;

/** What simctl can do to one phone: the verbs here, and those that its services offer. */
final class Levers {
    private Levers() {}

    static int pull(Device device, String verb, Call call)
            throws IOException, InterruptedException {
        Command offered = device.phone().registry.controls.get(verb);
        if (offered != null) {
            return offered.run(call);
        }
        switch (verb) {
            case "offline", "online", "unauthorized":
                device.adbd.setMode(mode(verb));
                break;
            case "crash":
                device.end.complete(Device.End.CRASH);
                break;
            case "restart-adbd":
                device.restartAdbd(device.root());
                break;
            case "kill-helper":
                killHelper(device);
                break;
            case "history":
                device.takeHistory().forEach(call::say);
                break;
            case "shell":
                return device.shell().run(Call.ROOT_UID, "/", call.nextArgRequired(), call);
            case "path":
                call.say(device.storage().path(call.nextArgRequired()));
                break;
            default:
                throw new IllegalArgumentException("no verb " + verb);
        }
        return 0;
    }

    private static Adbd.Mode mode(String verb) {
        return Adbd.Mode.valueOf(verb.toUpperCase(Locale.ROOT));
    }

    private static void killHelper(Device device) {
        for (Shell.Process process : device.shell().processes()) {
            if (process.words().get(0).endsWith("app_process")) {
                ProcessHandle.of(process.hostPid()).ifPresent(ProcessHandle::destroyForcibly);
            }
        }
    }
}

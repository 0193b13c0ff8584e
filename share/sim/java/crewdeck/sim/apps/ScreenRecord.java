package crewdeck.sim.apps;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;

/** `screenrecord`. It runs until it is stopped, but its MP4 file holds no frames. */
public final class ScreenRecord extends Service {
    private static final int LONGEST_S = 180, UNLIMITED_FROM_API = 34;
    private static final String FILE_TYPE_BOX = "\0\0\0\030ftypmp42\0\0\0\0isommp42";

    public ScreenRecord(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.command("screenrecord", this::record);
    }

    private int record(Call call) throws IOException, InterruptedException {
        long seconds = LONGEST_S;
        for (String option; (option = call.nextOption()) != null;) {
            if (!option.matches("--time-limit|--bit-rate|--size") || call.peekArg() == null) {
                return call.fail(2, "screenrecord: unrecognized option '" + option + "'");
            }
            String value = call.nextArg();
            if (option.equals("--time-limit")) {
                seconds = value.matches("\\d{1,9}") ? Long.parseLong(value) : 0;
            }
        }
        if (phone.api() < UNLIMITED_FROM_API && (seconds == 0 || seconds > LONGEST_S)) {
            return call.fail(2, "Time limit " + seconds + "s outside acceptable range [1,180]");
        }
        if (call.rest().size() != 1) {
            return call.fail(2, "Must specify output file (see --help).");
        }
        Files.writeString(phone.storage.path(call.caller, call.nextArg()), FILE_TYPE_BOX,
                StandardCharsets.ISO_8859_1);
        Thread.sleep(seconds == 0 ? Long.MAX_VALUE : seconds * 1000);
        return 0;
    }
}

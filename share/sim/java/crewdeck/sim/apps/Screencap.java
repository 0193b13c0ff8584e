package crewdeck.sim.apps;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.views.Canvas;
import crewdeck.sim.views.Metrics;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;

/** `screencap`, and the list of displays that it can be pointed at. */
public final class Screencap extends Service {
    static final String ACTIVE = "4619827259835644672";
    private static final String OTHER = "4619827551948147201";
    private static final long CAPTURE_MS = 300;
    private static final int RGBA_8888 = 1, SRGB = 1;

    private final Windows windows = phone.service(Windows.class);

    public Screencap(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.command("screencap", this::capture);
        registry.dumpsys("SurfaceFlinger", this::listDisplays);
    }

    private int listDisplays(Call call) {
        call.say("Display " + ACTIVE
                + " (HWC display 0): port=0 pnpId=GGL displayName=\"EMU_display_0\"");
        if (phone.faults.strikes("two-displays")) {
            call.say("Display " + OTHER
                    + " (HWC display 1): port=1 pnpId=GGL displayName=\"EMU_display_1\"");
        }
        return 0;
    }

    private int capture(Call call) throws IOException, InterruptedException {
        boolean png = false;
        String display = null;
        for (String option; (option = call.nextOption()) != null;) {
            if (option.equals("-p")) {
                png = true;
            } else if (option.equals("-d")) {
                display = call.nextArgRequired();
            } else {
                return call.fail(1, "usage: screencap [-hp] [-d display-id] [FILENAME]");
            }
        }
        String file = call.nextArg();
        if (display == null && phone.faults.strikes("two-displays")) {
            call.err.println(
                    "[Warning] Multiple displays were found, but no display id was specified! "
                    + "Defaulting to the first display found, however this default is not guaranteed "
                    + "to be consistent across captures.");
            call.flush();
        }
        if (display != null && !display.equals(ACTIVE) && !display.equals(OTHER)) {
            return call.fail(1, "Failed to take screenshot. Status: -2");
        }
        phone.takes(CAPTURE_MS);
        Metrics metrics = windows.metrics();
        Canvas canvas = OTHER.equals(display)
                ? new Canvas(metrics, metrics.width(), metrics.height())
                : windows.capture(metrics.width(), metrics.height());
        byte[] bytes =
                png || file != null && file.endsWith(".png") ? canvas.png() : raw(canvas, metrics);
        if (file == null) {
            call.out.write(bytes);
        } else {
            Files.write(phone.storage.path(call.caller, file), bytes);
        }
        return 0;
    }

    private static byte[] raw(Canvas canvas, Metrics metrics) {
        ByteBuffer raw =
                ByteBuffer.allocate(16 + canvas.pixels().length * 4).order(ByteOrder.LITTLE_ENDIAN);
        raw.putInt(metrics.width()).putInt(metrics.height()).putInt(RGBA_8888).putInt(SRGB);
        raw.order(ByteOrder.BIG_ENDIAN);
        for (int argb : canvas.pixels()) {
            raw.putInt(Integer.rotateLeft(argb, 8));
        }
        return raw.array();
    }
}

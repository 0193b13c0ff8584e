package crewdeck.sim.apps;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.Display;

/** The part of `dumpsys display` that says which panel the default display is on. */
public final class Viewports extends Service {
    /** The panel that Screencap takes to be on. */
    private static final String ACTIVE_PANEL = "local:" + Screencap.ACTIVE;

    public Viewports(Phone phone) {
        super(phone);
    }

    @Override
    protected void register(Registry registry) {
        registry.dumpsys("display", this::dump);
    }

    private int dump(Call call) {
        Display display = phone.service(Display.class);
        int width = display.size().width(), height = display.size().height();
        String frame = "Rect(0, 0 - " + width + ", " + height + ")";
        String geometry = "orientation=" + display.rotation() + ", logicalFrame=" + frame
                + ", physicalFrame=" + frame + ", deviceWidth=" + width
                + ", deviceHeight=" + height;
        call.say("DISPLAY MANAGER (dumpsys display)");
        if (phone.api() < 31) {
            call.say("  mDefaultViewport=DisplayViewport{valid=true, displayId=0, uniqueId='null', "
                    + geometry + "}");
        } else {
            call.say("  mViewports=[DisplayViewport{type=INTERNAL, valid=true, isActive=true, "
                    + "displayId=0, uniqueId='" + ACTIVE_PANEL + "', physicalPort=0, " + geometry
                    + "}]");
        }
        return 0;
    }
}

package crewdeck.sim.apps;

import crewdeck.sim.phone.Call;
import crewdeck.sim.phone.Phone;
import crewdeck.sim.phone.Registry;
import crewdeck.sim.phone.Service;
import crewdeck.sim.system.Display;
import crewdeck.sim.views.Rect;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The lines of `dumpsys window`, `input_method` and `activity activities` that tools read. */
public final class WindowDump extends Service {
    private final Windows windows = phone.service(Windows.class);
    private final Display display = phone.service(Display.class);
    private final List<Consumer<PrintStream>> additions = new ArrayList<>();

    public WindowDump(Phone phone) {
        super(phone);
    }

    /** While registering: add lines to the displays section. */
    public void onDisplays(Consumer<PrintStream> lines) {
        additions.add(lines);
    }

    @Override
    protected void register(Registry registry) {
        registry.dumpsys("window", call -> displays(call) + call.say("") + windows(call));
        registry.dumpsys("window", "displays", this::displays);
        registry.dumpsys("window", "windows", this::windows);
        registry.dumpsys("input_method", this::inputMethod);
        registry.dumpsys("activity", "activities", this::activities);
    }

    private int displays(Call call) {
        int density = phone.machine.hardware().density();
        boolean overridden =
                !display.baseSize().equals(display.physicalSize()) || display.density() != density;
        call.say("WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)");
        call.say("  Display: mDisplayId=0 rootTasks=2");
        call.say("    init=" + display.physicalSize() + " " + density + "dpi"
                + (overridden ? " base=" + display.baseSize() + " " + display.density() + "dpi"
                              : "")
                + " cur=" + display.size() + " app=" + display.size());
        if (phone.api() >= 29) {
            focus(call);
        }
        call.say("  DisplayRotation");
        call.say("    mRotation=" + display.rotation() + " mDeferredRotationPauseCount=0");
        additions.forEach(lines -> lines.accept(call.out));
        return 0;
    }

    private void focus(Call call) {
        synchronized (windows) {
            call.say("  mCurrentFocus=" + windows.focused());
            call.say("  mFocusedApp=" + windows.top());
        }
    }

    private int windows(Call call) {
        call.say("WINDOW MANAGER WINDOWS (dumpsys window windows)");
        synchronized (windows) {
            List<Window> drawn = windows.drawn();
            for (int i = 0; i < drawn.size(); i++) {
                window(call, i, drawn.get(drawn.size() - 1 - i));
            }
        }
        call.say("  mTopFocusedDisplayId=0");
        if (phone.api() < 29) {
            focus(call);
        }
        return call.say("  mRotation=" + display.rotation());
    }

    private void window(Call call, int number, Window window) {
        Rect screen = windows.metrics().screen();
        Rect frame = window.kind == Window.Kind.ACTIVITY ? screen : window.root().bounds();
        call.say("  Window #" + number + " " + window + ":");
        call.say("    mOwnerUid=" + (window.process == null ? 1000 : window.process.app.uid())
                + " showForAllUsers=false package=" + window.root().packageName + " appop=NONE");
        call.say("    mAttrs={(0,0)(fillxfill) ty=" + window.kind.type + "}");
        call.say("    mViewVisibility=0x0 mHaveFrame=true mObscured=false");
        if (window.kind == Window.Kind.KEYBOARD) {
            call.say("    touchable region=SkRegion((" + frame.left() + "," + frame.top() + ","
                    + frame.right() + "," + frame.bottom() + "))");
        }
        call.say("    mHasSurface=true isReadyForDisplay()=true mWindowRemovalAllowed=false");
        call.say("    Frames: parent=" + screen + " display=" + screen + " frame=" + frame
                + " last=" + frame + " insetsChanged=false");
        call.say("    isOnScreen=true");
        call.say("    isVisible=true");
    }

    private int inputMethod(Call call) {
        call.say("Current Input Method Manager state:");
        synchronized (windows) {
            return call.say("  mInputShown=" + windows.keyboardShown());
        }
    }

    private int activities(Call call) {
        call.say("ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)");
        call.say("Display #0 (activities from top to bottom):");
        synchronized (windows) {
            for (int i = windows.activities.size() - 1; i >= 0; i--) {
                call.say("    * Hist  #" + i + ": " + windows.activities.get(i));
            }
            return call.say("  ResumedActivity: " + windows.top());
        }
    }
}

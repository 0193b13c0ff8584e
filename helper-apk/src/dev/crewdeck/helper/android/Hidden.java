package dev.crewdeck.helper.android;

import android.app.UiAutomation;
import android.content.ClipboardManager;
import android.content.Context;
import android.content.ContextWrapper;
import android.os.Build;
import android.os.Handler;
import android.os.IBinder;
import android.os.Looper;
import android.os.RemoteException;
import android.view.InputEvent;
import dev.crewdeck.helper.Display;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Every use of a framework member that the SDK hides. app_process may use them all.
 * t/link/members.txt lists them for `make link-check`.
 */
final class Hidden {
    private static final int WAIT_FOR_RESULT = 1;

    /** A binder that has been collected tells of no death. */
    private static IBinder watched;

    private final Object connection, inputManager, displayManager;
    private final Method inject, getDisplayInfo;
    final UiAutomation automation;

    Hidden(Looper callbacks) {
        try {
            connection = Class.forName("android.app.UiAutomationConnection")
                                 .getConstructor()
                                 .newInstance();
            automation = UiAutomation.class
                                 .getConstructor(Looper.class,
                                         Class.forName("android.app.IUiAutomationConnection"))
                                 .newInstance(callbacks, connection);
            inputManager = singleton(Build.VERSION.SDK_INT >= 34
                            ? "android.hardware.input.InputManagerGlobal"
                            : "android.hardware.input.InputManager");
            inject = inputManager.getClass().getMethod(
                    "injectInputEvent", InputEvent.class, int.class);
            displayManager = singleton("android.hardware.display.DisplayManagerGlobal");
            getDisplayInfo = displayManager.getClass().getMethod("getDisplayInfo", int.class);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    void connect() {
        try {
            UiAutomation.class.getMethod("connect", int.class)
                    .invoke(automation, UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** Our services die with the framework, but a process that adbd started lives on. */
    static void whenFrameworkDies(IBinder.DeathRecipient recipient) throws RemoteException {
        try {
            watched = (IBinder) Class.forName("android.os.ServiceManager")
                              .getMethod("getService", String.class)
                              .invoke(null, Context.ACCESSIBILITY_SERVICE);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
        watched.linkToDeath(recipient, 0);
    }

    /** Not disconnect(), which also puts the rotation back to what it was at connect(). */
    void unregister() {
        try {
            open(connection.getClass().getDeclaredMethod("unregisterUiTestAutomationServiceLocked"))
                    .invoke(connection);
        } catch (ReflectiveOperationException e) {
            // The end of the process, which comes next, frees the connection too.
        }
    }

    /** Returns once a window has been chosen for the event, so a hung app does not hang us. */
    boolean inject(InputEvent event) {
        try {
            return (Boolean) inject.invoke(inputManager, event, WAIT_FOR_RESULT);
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** Before API 33 the node cache is the process's own, and has no public handle. */
    void clearProcessCache() {
        try {
            Object client = singleton("android.view.accessibility.AccessibilityInteractionClient");
            client.getClass().getMethod("clearCache").invoke(client);
        } catch (ReflectiveOperationException e) {
            automation.setServiceInfo(automation.getServiceInfo()); // slower, and clears it too
        }
    }

    Display display() {
        try {
            Object info = getDisplayInfo.invoke(displayManager, 0);
            Class<?> type = info.getClass();
            Display display = new Display();
            display.width = type.getField("logicalWidth").getInt(info);
            display.height = type.getField("logicalHeight").getInt(info);
            display.rotation = type.getField("rotation").getInt(info);
            display.density = type.getField("logicalDensityDpi").getInt(info);
            return display;
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** Call on a thread with a looper. The shell's package may use the clipboard at any time. */
    static ClipboardManager clipboard() {
        try {
            Context shell = new ContextWrapper(systemContext()) {
                @Override
                public String getPackageName() {
                    return "com.android.shell";
                }

                @Override
                public String getOpPackageName() {
                    return getPackageName();
                }
            };
            return ClipboardManager.class.getConstructor(Context.class, Handler.class)
                    .newInstance(shell, new Handler(Looper.getMainLooper()));
        } catch (ReflectiveOperationException e) {
            throw unchecked(e);
        }
    }

    /** A bare process has no Context, so this sets up as much of an ActivityThread as one needs. */
    private static Context systemContext() throws ReflectiveOperationException {
        Class<?> type = Class.forName("android.app.ActivityThread");
        Object thread = open(type.getDeclaredConstructor()).newInstance();
        open(type.getDeclaredField("sCurrentActivityThread")).set(null, thread);
        open(type.getDeclaredField("mSystemThread")).setBoolean(thread, true);
        if (Build.VERSION.SDK_INT >= 31) {
            Object controller = open(Class.forName("android.app.ConfigurationController")
                                             .getDeclaredConstructor(Class.forName(
                                                     "android.app.ActivityThreadInternal")))
                                        .newInstance(thread);
            open(type.getDeclaredField("mConfigurationController")).set(thread, controller);
        }
        return (Context) type.getMethod("getSystemContext").invoke(thread);
    }

    private static Object singleton(String className) throws ReflectiveOperationException {
        return Class.forName(className).getMethod("getInstance").invoke(null);
    }

    private static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }

    private static RuntimeException unchecked(ReflectiveOperationException e) {
        Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
        return cause instanceof RuntimeException ? (RuntimeException) cause
                                                 : new IllegalStateException(cause);
    }
}

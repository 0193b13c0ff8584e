package dev.crewdeck.helper;

import java.util.ArrayList;
import java.util.List;

/** What AccessibilityWindowInfo says of a window. */
public final class Window {
    /** The values of AccessibilityWindowInfo.TYPE_*. Dialogs and menus are APPLICATION. */
    public static final int APPLICATION = 1, INPUT_METHOD = 2, SYSTEM = 3;

    /** New for each activity, dialog and restarted process. */
    public int id;
    public int type = APPLICATION;
    /** May be null. */
    public String title;
    /** Whether it has the input focus. */
    public boolean focused;
    public Box bounds;
    /** Where it takes touches. Empty stands for all of its bounds. */
    public final List<Box> touchable = new ArrayList<Box>();
    /** For the platform's own use. */
    public Object handle;
}

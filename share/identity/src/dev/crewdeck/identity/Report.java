package dev.crewdeck.identity;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.provider.Settings;

/** Answers `am broadcast` with the ANDROID_ID that this app is given. */
public final class Report extends BroadcastReceiver {
    @Override
    public void onReceive(Context context, Intent intent) {
        setResultData(Settings.Secure.getString(
                context.getContentResolver(), Settings.Secure.ANDROID_ID));
    }
}

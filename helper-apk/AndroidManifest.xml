<?xml version="1.0" encoding="utf-8"?>
<!-- The helper is never installed: app_process runs its classes straight from the file. -->
<manifest package="dev.crewdeck.helper">
    <application />
</manifest>

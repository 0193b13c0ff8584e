# The filler apps of cd-load: one APK, and 150 numbered copies of it.

DATA += $(SHARE)/load/f150.apk

build/obj/load/filler.apk: $(call files_under,share/load/app) $(APK_TOOLS)
	$(call build_apk,share/load/app)

$(SHARE)/load/f150.apk: build/obj/load/filler.apk share/load/Stamp.java
	@echo "APK $(@D)/*.apk"
	@mkdir -p $(@D)
	@. $(ANDROID)/tools.sh && java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
		-cp "$${build_tools:-/usr/share/java/}$${build_tools:+lib/}apksigner.jar" \
		share/load/Stamp.java $< $(ANDROID)/debug.p12 $(@D) 150

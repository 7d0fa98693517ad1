warpbox_folder(debug PARTS expression twin replay USES base ptx machine plain check explain gpu compile
               LIBRARIES nlohmann_json::nlohmann_json)

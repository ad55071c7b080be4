-- SPDX-License-Identifier: GPL-3.0-or-later

-- Flashgrain for a darktable that cannot load the modules. It exports the selected images, runs
-- the flashgrain command, and imports each result into its photo's group.

local dt = require "darktable"

local prefix = debug.getinfo(1, "S").source:match("^@(.*)/share/flashgrain/[^/]*$")
local program = prefix and prefix .. "/bin/flashgrain" or "flashgrain"
if prefix then dt.gettext.bindtextdomain("flashgrain", prefix .. "/share/locale") end

local function _(text) return dt.gettext.dgettext("flashgrain", text) end

-- ---- Running programs ----

local function command_line(words)
  local quoted = {}
  for i, word in ipairs(words) do quoted[i] = "'" .. word:gsub("'", "'\\''") .. "'" end
  return table.concat(quoted, " ")
end

local function execute(words) return dt.control.execute(command_line(words)) == 0 end

local function exists(path)
  local file = io.open(path)
  return file and file:close()
end

-- Whatever the command says goes to the user, without the name of the scratch folder.
local function run(scratch, words)
  local log = scratch .. "/log"
  local status = dt.control.execute(
    ("%s %s 2>%s"):format(command_line { program }, command_line(words), command_line { log }))
  local file = assert(io.open(log))
  local said = file:read("a"):gsub(scratch:gsub("%p", "%%%0") .. "/%d*%-?", "")
  file:close()
  if status ~= 0 then error(said, 0) end
  if said ~= "" then dt.print(said) end
end

-- ---- To files and back ----

local function export(image, scratch, number)
  local format = dt.new_format("tiff")
  format.bpp, format.max_width, format.max_height = 16, 0, 0
  local path = ("%s/%d-%s.tif"):format(scratch, number, image.filename)
  -- The sense of write_image's result differs between releases.
  format:write_image(image, path, false)
  if not exists(path) then error(_("darktable cannot export %s"):format(image.filename), 0) end
  return path
end

local function import(result, image, suffix)
  local stem = ("%s/%s_%s"):format(image.path, image.filename:gsub("%.[^.]*$", ""), suffix)
  local path, number = stem .. ".tif", 1
  while exists(path) or exists(path .. ".xmp") do
    number = number + 1
    path = ("%s_%d.tif"):format(stem, number)
  end
  if not execute { "mv", "-n", result, path } then error(_("cannot write %s"):format(path), 0) end
  dt.database.import(path):group_with(image.group_leader)
end

-- Calls work(scratch folder) behind a progress bar, and shows any error.
local function as_job(title, work)
  local job = dt.gui.create_job(title)
  local maker = io.popen(command_line { "mktemp", "-d", dt.configuration.tmp_dir .. "/flashgrain.XXXXXX" })
  local scratch = maker:read("l")
  maker:close()
  local succeeded, problem = false, _("cannot write %s"):format(dt.configuration.tmp_dir)
  if scratch then
    succeeded, problem = pcall(work, scratch)
    execute { "rm", "-r", scratch }
  end
  job.valid = false
  if not succeeded then dt.print(tostring(problem)) end
end

-- ---- The panel ----

local function slider(label, tooltip, maximum)
  local control = dt.new_widget("slider") { label = label, tooltip = tooltip, digits = 2 }
  -- One by one, since each limits the next and a table has no order.
  control.hard_min = 0
  control.hard_max = maximum
  control.soft_min = 0
  control.soft_max = maximum
  control.value = 1
  return control
end

-- With a point, whatever the locale.
local function decimal(control) return (("%.2f"):format(control.value):gsub(",", ".")) end

local strength = slider(_("strength"), _("how much noise to remove"), 1)
local flash_frame = dt.new_widget("combobox") {
  label = _("flash frame"), tooltip = _("which of the two selected images was shot with flash"),
  selected = 1, _("as Exif says"), _("the first"), _("the second"),
}
local amount = slider(_("amount"), _("how much noise to add"), 4)
local camera = dt.new_widget("entry") {
  placeholder = _("camera, as Exif says"), tooltip = _("an id that \"flashgrain cameras\" lists"),
}
local iso = dt.new_widget("entry") { placeholder = _("ISO, as Exif says") }

local function denoise()
  local images = dt.gui.action_images
  if #images ~= 1 and #images ~= 2 then
    return dt.print(_("select a photo and its flash frame, or one photo"))
  end
  as_job(_("flash denoise"), function(scratch)
    local files = {}
    for i, image in ipairs(images) do files[i] = export(image, scratch, i) end
    local flash = flash_frame.selected - 1
    local inputs = #files == 1 and files
      or flash == 0 and { "--pairs", files[1], files[2] }
      or { files[3 - flash], "--flash", files[flash] }
    run(scratch, { "denoise", "-o", scratch .. "/out/", "--strength", decimal(strength), table.unpack(inputs) })
    for i, image in ipairs(images) do
      local result = scratch .. "/out/" .. files[i]:match("[^/]*$")
      if exists(result) then import(result, image, "denoised") end
    end
  end)
end

local function add_noise()
  local images = dt.gui.action_images
  if #images == 0 then return dt.print(_("select at least one photo")) end
  local options = { "--keep-tones", "--amount", decimal(amount) }
  for name, entry in pairs { camera = camera, iso = iso } do
    if entry.text ~= "" then table.insert(options, ("--%s=%s"):format(name, entry.text)) end
  end
  for number, image in ipairs(images) do
    as_job(_("camera noise"), function(scratch)
      local result = scratch .. "/result.tif"
      run(scratch, { "noise", export(image, scratch, number), "-o", result, table.unpack(options) })
      import(result, image, "noise")
    end)
  end
end

local function button(action, label, clicked)
  dt.register_event("flashgrain " .. action, "shortcut", clicked, "flashgrain " .. action)
  return dt.new_widget("button") { label = label, clicked_callback = clicked }
end

if dt.configuration.has_gui then
  dt.register_lib("flashgrain", "Flashgrain", true, false,
    { [dt.gui.views.lighttable] = { "DT_UI_CONTAINER_PANEL_RIGHT_CENTER", 100 } },
    dt.new_widget("box") {
      orientation = "vertical",
      strength, flash_frame, button("denoise", _("flash denoise"), denoise),
      camera, iso, amount, button("noise", _("add camera noise"), add_noise),
    })
end

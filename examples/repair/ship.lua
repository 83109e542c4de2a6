-- the ship. its pixels are addressed by their place in the sprite sheet.

ship_width,ship_height=41,36
core_x,core_y=20,20

-- each material has a light and a dark colour
hull={name="hull",light=6,dark=13,job="covers everything else"}
engines={name="engines",light=9,dark=4,job="give speed and grip"}
guns={name="guns",light=8,dark=2,job="break rocks ahead"}
shield={name="shield",light=12,dark=1,job="stops one hit at a time"}
core={name="core",light=11,dark=3,job="lose half and you die"}
materials={hull,engines,guns,shield,core}

muzzles={{1,16},{9,10},{31,10},{39,16}}
nozzles={{9,35},{20,36},{31,35}}
sides={{1,0},{-1,0},{0,1},{0,-1}}

-- counts the pixels of each material, once
function survey_ship()
 material_of={}
 for material in all(materials) do
  material_of[material.light],material_of[material.dark]=material,material
  material.pixels=0
 end
 for y=0,ship_height-1 do
  for x=0,ship_width-1 do
   local material=material_at(x,y)
   if(material) material.pixels+=1
  end
 end
end

function new_ship()
 clear_pixel()
 for material in all(materials) do material.lost=0 end
 ship={x=44,y=66,dx=0,dy=0,charge=1,reload=0,muzzle=1,flash=0}
end

function material_at(x,y)
 return x>=0 and x<ship_width and y>=0 and y<ship_height and material_of[get_paint(x,y)]
end

function is_solid(x,y)
 return material_at(x,y) and not get_pixel_broken(x,y)
end

-- from 1 down to 0, which it reaches when half of the material is gone
function health(material)
 return max(1-2*material.lost/material.pixels)
end

function knock_out(x,y)
 if(not is_solid(x,y)) return
 set_pixel_broken(x,y,true)
 set_pixel_burning(x,y,false)
 material_at(x,y).lost+=1
 add_spark(ship.x+x,ship.y+y,get_paint(x,y),1)
end

function mend(x,y)
 set_pixel_broken(x,y,false)
 material_at(x,y).lost-=1
 mended+=1
end

-- knocks out a disc, and sets fire to some of its rim
function blast(centre_x,centre_y,radius,heat)
 local reach=ceil(radius)+1
 for y=centre_y-reach,centre_y+reach do
  for x=centre_x-reach,centre_x+reach do
   local squared=(x-centre_x)^2+(y-centre_y)^2
   if squared<=radius^2 then
    knock_out(x,y)
   elseif squared<=reach^2 and rnd()<heat and is_solid(x,y) then
    set_pixel_burning(x,y,true)
   end
  end
 end
end

-- a flame may spread, eat its pixel or die. on average fires go out.
function burn(x,y)
 local luck=rnd()
 if luck<.04 then
  local side=rnd(sides)
  local next_x,next_y=x+side[1],y+side[2]
  if(is_solid(next_x,next_y)) set_pixel_burning(next_x,next_y,true)
 elseif luck<.06 then
  knock_out(x,y)
 elseif luck<.07 then
  set_pixel_burning(x,y,false)
 end
end

-- tells whether the shield was charged, and so took the hit
function shield_absorbs()
 if(ship.charge<1) return false
 ship.charge,ship.flash=0,8
 sfx(sound_shield)
 return true
end

function update_ship()
 local thrust=.2+.25*health(engines)
 ship.dx=ship.dx*.8+(tonum(btn(➡️))-tonum(btn(⬅️)))*thrust
 ship.dy=ship.dy*.8+(tonum(btn(⬇️))-tonum(btn(⬆️)))*thrust
 ship.x=mid(-12,ship.x+ship.dx,99)
 ship.y=mid(14,ship.y+ship.dy,74)
 ship.charge=min(ship.charge+health(shield)/360,1)
 ship.flash=max(ship.flash-1)

 ship.reload+=health(guns)/6
 if ship.reload>=1 then
  ship.reload-=1
  ship.muzzle=ship.muzzle%#muzzles+1
  local x,y=unpack(muzzles[ship.muzzle])
  add(shots,{x=ship.x+x,y=ship.y+y})
 end
 each_pixel_burning(burn)
end

function draw_ship()
 camera(shake_x-ship.x\1,shake_y-ship.y\1)
 for nozzle in all(nozzles) do
  for x=nozzle[1]-2,nozzle[1]+2 do
   local length=rnd(2+health(engines)*(8-2*abs(x-nozzle[1])))
   if(is_solid(x,nozzle[2]-1)) line(x,nozzle[2],x,nozzle[2]+length,rnd{7,10,10,9})
  end
 end
 sspr(0,0,ship_width,ship_height,0,0)

 -- the holes that the drones are after blink
 local marked=frame%16<8 and materials[chosen]
 each_pixel_broken(function(x,y)
  pset(x,y,material_of[get_paint(x,y)]==marked and (x+y)%2==0 and marked.dark or 0)
 end)
 each_pixel_burning(function(x,y) pset(x,y,rnd{8,9,10}) end)
 draw_drones()

 if ship.flash>0 then
  circ(core_x,core_y,34-ship.flash,ship.flash>4 and 7 or 12)
 elseif ship.charge>=1 then
  for dot=0,23 do
   local angle=dot/24+frame/400
   pset(core_x+cos(angle)*26,core_y+sin(angle)*26,12)
  end
 end
 camera(shake_x,shake_y)
end
